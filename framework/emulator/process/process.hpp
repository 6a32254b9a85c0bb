#pragma once

#include <string>
#include <vector>

#include "framework/emulator/process/buffers.hpp"
#include "framework/emulator/process/call_sites.hpp"
#include "framework/emulator/process/device_code.hpp"
#include "framework/emulator/process/host_threads.hpp"
#include "framework/emulator/process/libraries/handles.hpp"
#include "framework/emulator/process/loop_timer.hpp"
#include "framework/emulator/process/unwritten_on_host.hpp"
#include "framework/emulator/process/watchers/launch_recorder.hpp"
#include "framework/emulator/process/watchers/live_feed.hpp"
#include "framework/launch/launcher.hpp"
#include "framework/lineage/history.hpp"
#include "framework/timing/managed_pages.hpp"
#include "framework/timing/profile.hpp"

namespace cudalab::emulator {

/// What the emulator needs from outside. It is gathered before the emulator confines itself.
struct Configuration {
  protocol::Setup setup;
  std::vector<std::string> ptx;  ///< The texts.
  timing::Profile profile;
  LocateFrames locate;
  ProcessorClock processor_clock;
  int shared_descriptor = -1;
  std::optional<protocol::LiveFile> live;
};

/// The state that belongs to the student's process, however many GPUs it uses. This folder knows a GPU only by its
/// number.
struct Process {
  /// Takes the PTX and the functions out of `configuration`.
  explicit Process(Configuration& configuration)
      : journal(configuration.setup.limits, configuration.setup.gpus),
        thread_order(configuration.setup.thread_order),
        cuda_version(configuration.setup.cuda_version),
        call_sites(configuration.setup, std::move(configuration.locate)),
        threads(journal),
        libraries(journal),
        code(std::move(configuration.ptx), configuration.setup),
        buffers(journal, configuration.shared_descriptor),
        managed_pages(configuration.profile),
        loop_timer(journal, std::move(configuration.processor_clock)),
        live(journal, buffers, std::move(configuration.live)),
        launcher({.cores = configuration.setup.cores, .reuse = configuration.setup.reuse}) {
    if (configuration.setup.debugged) recorder.emplace(protocol::kDebuggerDescriptor);
    if (configuration.setup.inquiry) history.emplace(buffers.space());
  }

  Journal journal;
  ThreadOrder thread_order;
  int cuda_version;
  CallSites call_sites;
  HostThreads threads;
  LibraryHandles libraries;
  DeviceCode code;
  Buffers buffers;
  UnwrittenOnHost unwritten_on_host;
  timing::ManagedPages managed_pages;
  LoopTimer loop_timer;
  LiveFeed live;
  launch::Launcher launcher;
  std::optional<LaunchRecorder> recorder;   ///< Only under `cudalab debug`.
  std::optional<lineage::History> history;  ///< Kept only for an inquiry.
};

}  // namespace cudalab::emulator
