#pragma once

#include <cstdint>

namespace cudalab::host {

/// Ends the run with a `timeout` at the running loop, once the process has used this much processor time.
void catch_endless_loops(std::uint64_t seconds);

/// For a thread that the timer only ever finds inside the runtime, where it cannot stop.
void stop_if_overdue();

}  // namespace cudalab::host
