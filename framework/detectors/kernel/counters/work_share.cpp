#include "framework/detectors/kernel/counters/work_share.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cudalab::detectors {

void BlockWork::move_to(WorkShare& share) {
  std::uint64_t block_bytes = 0;
  for (Warp& warp : warps_) {
    std::uint64_t busiest = std::exchange(warp.by_every_lane, 0);
    block_bytes += busiest * kWarpSize;
    if (std::exchange(warp.uneven, false)) {
      block_bytes += std::accumulate(warp.by_lane.begin(), warp.by_lane.end(), std::uint64_t{0});
      busiest += *std::max_element(warp.by_lane.begin(), warp.by_lane.end());
      warp.by_lane = {};
    }
    share.busiest_thread_bytes = std::max(share.busiest_thread_bytes, busiest);
  }
  share.bytes += block_bytes;
  share.busiest_block_bytes = std::max(share.busiest_block_bytes, block_bytes);
}

}  // namespace cudalab::detectors
