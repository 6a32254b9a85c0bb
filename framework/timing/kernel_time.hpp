#pragma once

#include "framework/timing/profile.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::timing {

inline constexpr double kLeastShare = 1.0 / 128;  ///< No more kernels than that run at once.

/// What a piece of work asks of the multiprocessors when it has them to itself.
struct Demand {
  double duration_us = 0;
  double share = 1;  ///< Of the device, for that long.
};

struct KernelTime {
  Demand demand;
  Bottleneck bottleneck;
};

/// Of an operation that has a KernelRecord: about the slowest of the units that it uses, or of its chain of latencies.
KernelTime kernel_time(const Profile& profile, const Operation& operation);

/// Of a fill or a copy within the device that moves this many bytes, reads and writes together.
Demand streaming_demand(const Profile& profile, std::uint64_t bytes);

}  // namespace cudalab::timing
