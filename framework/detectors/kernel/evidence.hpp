#pragma once

#include <array>
#include <set>
#include <vector>

#include "framework/detectors/kernel/races/race.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// What went wrong in a launch, as plain data. messages/ turns it into findings.
struct Evidence {
  RaceLog races;
  std::vector<ptx::Fault> faults;
  /// Plain loads that are followed by an atomicCAS, atomicMin or atomicMax of the same element in the same thread. The
  /// atomic checks the value again, so such a load is only a guess and does not race with other atomics.
  std::set<ptx::Site> guess_loads;
  /// By warp: the threads that, in some block, had ended when the others passed a barrier.
  std::array<LaneMask, kWarpSize> missed_a_barrier{};
  bool has_flags = false;   ///< Some thread polled, or used the result of an atomic.
  bool overflowed = false;  ///< The shadow could not hold the launch.
};

}  // namespace cudalab::detectors
