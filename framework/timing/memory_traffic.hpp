#pragma once

#include <map>

#include "framework/timing/profile.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::timing {

/// What a kernel's footprint means for the L2 cache and for memory. We assume that the kernel has run before, so that
/// the cache holds as much of its data as it can.
struct MemoryTraffic {
  MemoryTraffic(const Profile& profile, const Operation& operation);

  double bytes = 0;         ///< Of the sectors that it reads, plus those that it writes.
  double uncached = 0;      ///< The share of them that the L2 cache cannot hold, from 0 to 1.
  double memory_bytes = 0;  ///< What is moved to and from memory.
  std::map<BufferId, double> read_sectors;
  /// The sectors that get atomics, and the slices of the L2 cache that hold them.
  double atomic_sectors = 0, atomic_slices = 0;
};

/// Of `bytes` that are used again and again, the share that the L2 cache cannot hold.
double uncached_share(const Profile& profile, double bytes);

}  // namespace cudalab::timing
