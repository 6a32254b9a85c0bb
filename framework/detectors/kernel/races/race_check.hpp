#pragma once

#include <cstdint>

#include "framework/detectors/kernel/lane_pattern.hpp"
#include "framework/detectors/kernel/races/block_clocks.hpp"
#include "framework/detectors/kernel/races/race.hpp"
#include "framework/detectors/kernel/races/shadow.hpp"

namespace cudalab::detectors {

/// A warp's access, with everything that the race check needs to know about it.
struct MemoryRequest {
  const ptx::WarpAccess& access;
  const LanePattern& pattern;
  ShadowAddress address = 0;  ///< Of its first lane.
  AccessRecord record;
  FootprintBits footprint{};
  bool clocks_in_use = false;  ///< The launch has run a fence or a partial barrier.
};

/// Compares a request with the earlier accesses to its bytes, logs the races, and records it in the shadow. For a
/// global atomic, returns the largest number of atomics that one of its addresses has had so far; otherwise 0.
std::uint32_t check_for_races(const MemoryRequest& request, Shadow& shadow, BlockClocks& clocks, RaceLog& races);

}  // namespace cudalab::detectors
