#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "framework/emulator/gpu/buffers.hpp"
#include "framework/emulator/gpu/device_limits.hpp"
#include "framework/emulator/gpu/scheduler.hpp"
#include "framework/emulator/gpu/streams.hpp"
#include "framework/emulator/gpu/transfers.hpp"
#include "framework/emulator/graphs/captures.hpp"
#include "framework/emulator/graphs/graph_memory.hpp"
#include "framework/emulator/graphs/graphs.hpp"
#include "framework/emulator/process/hosts.hpp"
#include "framework/emulator/process/modules.hpp"
#include "framework/emulator/process/sites.hpp"

namespace cudalab::emulator {

/// What the emulator needs from outside, gathered before it confines itself.
struct Configuration {
  protocol::Setup setup;
  std::vector<std::string> ptx;  ///< The texts.
  timing::Profile profile;
  LocateFrames locate;
  int shared_descriptor = -1;
};

/// The parts of the emulated device, which the calls act on.
struct Device {
  explicit Device(Configuration configuration);

  timing::Profile profile;
  timing::Clock clock;
  Journal journal;
  Sites sites;
  Hosts hosts;
  Buffers buffers;
  GraphMemory graph_memory;
  Modules modules;
  Transfers transfers;
  Scheduler scheduler;
  Streams streams;
  Handles<Event> events;
  Graphs graphs;
  Captures captures;
  std::map<std::uint64_t, std::uint64_t> limits = default_device_limits();

  /// When a query first said of each task that it was not ready.
  std::map<TaskId, double> first_queried_us;
  /// A kernel's fault, once a wait has brought it to light. Nearly every call then returns it.
  cudaError_t sticky = cudaSuccess;
};

}  // namespace cudalab::emulator
