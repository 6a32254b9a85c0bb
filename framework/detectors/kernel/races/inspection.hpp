#pragma once

#include <cstdint>

#include "framework/detectors/kernel/lane_pattern.hpp"
#include "framework/detectors/kernel/races/block_order.hpp"
#include "framework/detectors/kernel/races/race.hpp"
#include "framework/detectors/kernel/races/shadow.hpp"

namespace cudalab::detectors {

/// A warp's access, with all that is needed to judge it.
struct Request {
  const ptx::WarpAccess& access;
  const LanePattern& pattern;
  Place place = 0;  ///< Of its first lane.
  Actor actor;
  AccessMode mode = AccessMode::read;
  bool clocks_in_use = false;  ///< The launch has run a fence or a partial barrier.
};

/// Holds a request against the earlier accesses to its bytes, logs the races, and leaves its own stamps. Of a global
/// atomic, returns the most atomics that any of its addresses has had.
std::uint32_t inspect(const Request& request, Shadow& shadow, BlockOrder& order, RaceLog& races);

}  // namespace cudalab::detectors
