#pragma once

#include <string>
#include <vector>

#include "framework/emulator/process/buffers.hpp"
#include "framework/emulator/process/call_sites.hpp"
#include "framework/emulator/process/device_code.hpp"
#include "framework/emulator/process/host_threads.hpp"
#include "framework/emulator/process/loop_timer.hpp"
#include "framework/emulator/process/unwritten_on_host.hpp"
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
};

/// The state that belongs to the student's process, however many GPUs it uses. Nothing in this folder knows of a GPU.
struct Process {
  /// Takes the PTX and the functions out of `configuration`.
  explicit Process(Configuration& configuration)
      : journal(configuration.setup.limits),
        call_sites(configuration.setup, std::move(configuration.locate)),
        threads(journal),
        code(std::move(configuration.ptx), configuration.setup),
        buffers(journal, configuration.shared_descriptor),
        loop_timer(journal, std::move(configuration.processor_clock)) {}

  Journal journal;
  CallSites call_sites;
  HostThreads threads;
  DeviceCode code;
  Buffers buffers;
  UnwrittenOnHost unwritten_on_host;
  LoopTimer loop_timer;
};

}  // namespace cudalab::emulator
