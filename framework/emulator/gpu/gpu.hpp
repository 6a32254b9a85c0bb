#pragma once

#include <map>

#include "framework/emulator/gpu/device_limits.hpp"
#include "framework/emulator/gpu/device_memory.hpp"
#include "framework/emulator/gpu/modules.hpp"
#include "framework/emulator/gpu/scheduler.hpp"
#include "framework/emulator/gpu/streams.hpp"
#include "framework/emulator/gpu/transfers.hpp"

namespace cudalab::emulator {

/// The state that belongs to one GPU. The process must outlive it.
struct Gpu {
  Gpu(Process& process, timing::Profile card, protocol::Spoiling spoiling);

  timing::Profile profile;
  timing::Clock clock;
  DeviceMemory memory;
  Modules modules;
  ptx::Machine machine;
  DeviceLimits limits;
  Transfers transfers;
  Scheduler scheduler;
  Streams streams;
  Handles<Event> events;

  /// When a query first said of each task that it was not ready.
  std::map<TaskId, double> first_queried_us;
  /// A kernel's fault, once a wait has returned it. From then on nearly every call returns it.
  cudaError_t sticky_error = cudaSuccess;
};

}  // namespace cudalab::emulator
