#pragma once

#include <cstdint>
#include <string_view>

#include "framework/host/tracking/call_stack.hpp"
#include "framework/trace/finding.hpp"

namespace cudalab::host {

/// From here on, a fatal signal, an abort or an uncaught exception ends the run with a finding at its line.
void catch_crashes();

/// Sends the finding, writes out what was printed, and ends the process. It is safe in a signal handler.
[[noreturn]] void stop_at(const CallStack& stack, FindingKind kind, std::string_view text,
                          std::uint64_t fault_address = 0);

}  // namespace cudalab::host
