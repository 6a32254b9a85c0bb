#pragma once

#include <span>

#include "framework/emulator/process/process.hpp"

namespace cudalab::emulator {

/// Adds the runs to the thread's operation, and reports those that leave their buffer or touch a freed one.
void record_host_accesses(Process& process, HostThread& thread, std::span<const protocol::AccessRun> runs);

}  // namespace cudalab::emulator
