#pragma once

#include "framework/trace/trace.hpp"

namespace cudalab::detectors {

/// Adds what only the whole trace shows (races between operations, leaks, lost overlap, timers) to the findings made
/// while it ran, and puts root causes before their consequences. Each finding made while it ran should name its
/// operation.
void check_trace(Trace& trace);

}  // namespace cudalab::detectors
