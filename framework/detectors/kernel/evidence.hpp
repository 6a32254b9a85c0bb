#pragma once

#include <array>
#include <set>
#include <vector>

#include "framework/detectors/kernel/races/race.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// What went wrong in a launch, as yet without words.
struct Evidence {
  RaceLog races;
  std::vector<ptx::Fault> faults;
  /// Plain loads whose threads went on to swap, or take the minimum or maximum of, what they read. Such a load only
  /// guesses the value for the atomic, so other atomics do not race with it.
  std::set<ptx::Site> peeks;
  /// By warp: the threads that, in some block, had ended when the others passed a barrier.
  std::array<LaneMask, kWarpSize> missed_a_barrier{};
  bool has_flags = false;   ///< Some thread polled, or used the result of an atomic.
  bool overflowed = false;  ///< The shadow could not hold the launch.
};

}  // namespace cudalab::detectors
