#pragma once

#include <cstdint>

#include "framework/timing/profile.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::timing {

/// The time that a run would take if only the busiest part of the hardware counted, and that part worked at its peak.
struct LeastTime {
  Limiter limiter = Limiter::launch;  ///< `memory`, `arithmetic`, `launch`, or `host_memory` for the link to the host.
  double us = 0;
};

enum class HostLink : std::uint8_t { counted, left_out };

/// For the bytes, FLOPs and launches of a modelled run, shared evenly among its GPUs.
/// A library's call counts only as a launch.
LeastTime least_time(const Profile& profile, const Trace& trace, HostLink link);

}  // namespace cudalab::timing
