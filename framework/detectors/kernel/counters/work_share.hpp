#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"

namespace cudalab::detectors {

/// How the bytes of global memory that a launch moves are spread over its threads and blocks.
struct WorkShare {
  std::uint64_t bytes = 0;
  std::uint64_t busiest_thread_bytes = 0;
  std::uint64_t busiest_block_bytes = 0;
};

/// The bytes of global memory that each thread of one running block has moved.
class BlockWork {
 public:
  explicit BlockWork(std::uint32_t threads) : warps_((threads + kWarpSize - 1) / kWarpSize) {}

  void add(unsigned warp, LaneMask lanes, std::uint32_t width) {
    Warp& state = warps_[warp];
    if (lanes == kAllLanes) {
      state.by_every_lane += width;
      return;
    }
    state.uneven = true;
    for_each_lane(lanes, [&](unsigned lane) { state.by_lane[lane] += width; });
  }

  /// Adds the block to `share`, and starts again from 0 for the next block.
  void move_to(WorkShare& share);

 private:
  /// A lane's bytes are the sum of both counts.
  struct Warp {
    std::uint64_t by_every_lane = 0;
    bool uneven = false;  ///< Whether `by_lane` holds anything.
    std::array<std::uint64_t, kWarpSize> by_lane{};
  };

  std::vector<Warp> warps_;
};

}  // namespace cudalab::detectors
