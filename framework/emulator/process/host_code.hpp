#pragma once

#include <span>
#include <string>

#include "framework/emulator/device.hpp"

/// What host code does to memory, rightly and wrongly.
namespace cudalab::emulator {

/// Adds the runs to the thread's operation, and reports those that leave their buffer or touch a freed one.
void record_host_accesses(Device& device, HostThread& thread, std::span<const protocol::AccessRun> runs);

/// Explains a crash better where its address belongs to the device or to a buffer.
Finding explained_crash(Buffers& buffers, Finding crash, std::uint64_t address);

}  // namespace cudalab::emulator
