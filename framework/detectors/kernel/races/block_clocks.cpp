#include "framework/detectors/kernel/races/block_clocks.hpp"

#include <algorithm>

namespace cudalab::detectors {
namespace {

// A clock's key names a thread, a whole warp or a whole block.
constexpr std::uint64_t thread_key(std::uint64_t block, unsigned warp, unsigned lane) {
  return (block << 11) + warp * kWarpSize + lane;
}
constexpr std::uint64_t warp_key(std::uint64_t block, unsigned warp) { return (block << 11) + 1024 + warp; }
constexpr std::uint64_t block_key(std::uint64_t block) { return (block << 11) + 2047; }

}  // namespace

void BlockClocks::Warp::join(const Warp& other) {
  acquired.join(other.acquired);
  fenced_for_block.join(other.fenced_for_block);
  fenced_for_device.join(other.fenced_for_device);
}

BlockClocks::BlockClocks(std::uint32_t threads) : warps_((threads + kWarpSize - 1) / kWarpSize) {
  for (Warp& warp : warps_) warp.lanes = kAllLanes;
  if (threads % kWarpSize != 0) warps_.back().lanes = only_lane(threads % kWarpSize) - 1;
}

void BlockClocks::start(std::uint32_t block) {
  block_ = block;
  now_ = barrier_ = 0;
  for (Warp& warp : warps_) {
    warp.same_value_lanes = warp.synced = warp.part_synced = 0;
    if (has_clocks_) warp.acquired = warp.fenced_for_block = warp.fenced_for_device = {};
  }
  if (has_clocks_) release_clocks_ = {};
  has_clocks_ = has_masks_ = false;
}

bool BlockClocks::acquired(const AccessRecord& earlier, unsigned lane, unsigned warp) const {
  const VectorClock& known = warps_[warp].acquired;
  return earlier.time < known.time_of(block_key(earlier.block)) ||
         earlier.time < known.time_of(warp_key(earlier.block, earlier.warp)) ||
         earlier.time < known.time_of(thread_key(earlier.block, earlier.warp, lane));
}

void BlockClocks::full_barrier() {
  barrier_ = ++now_;
  const bool any_same_value_lanes =
      std::any_of(warps_.begin(), warps_.end(), [](const Warp& warp) { return warp.same_value_lanes != 0; });
  for (Warp& warp : warps_) {
    warp.synced = barrier_;
    warp.same_value_lanes = any_same_value_lanes ? kAllLanes : 0;
  }
  if (!has_clocks_) return;
  // Fences are pooled too: when all threads fence before the barrier, one may raise the flag after it.
  Warp& first = warps_.front();
  for (const Warp& warp : warps_) first.join(warp);
  for (Warp& warp : warps_) warp.join(first);
}

void BlockClocks::partial_barrier(std::span<const LaneMask> threads) {
  has_clocks_ = true;
  ++now_;
  Warp pooled;
  for (unsigned warp = 0; warp < threads.size(); ++warp) {
    if (threads[warp] == 0) continue;
    pooled.join(warps_[warp]);
    pooled.acquired.join(past_of(warp, threads[warp]));
    pooled.same_value_lanes |= warps_[warp].same_value_lanes;
  }
  for (unsigned warp = 0; warp < threads.size(); ++warp) {
    if (threads[warp] == 0) continue;
    warps_[warp].join(pooled);
    if (pooled.same_value_lanes != 0) add_same_value_lanes(warp, threads[warp]);
  }
}

void BlockClocks::sync_warp(unsigned warp, LaneMask lanes) {
  Warp& state = warps_[warp];
  ++now_;
  if ((state.same_value_lanes & lanes) != 0) state.same_value_lanes |= lanes;
  if ((state.lanes & ~lanes) == 0) {
    state.synced = now_;
    return;
  }
  if (state.part_synced <= state.synced) state.seen.assign(kWarpSize, LaneTimes{});
  const LaneTimes seen = seen_by(state, lanes);
  for_each_lane(lanes, [&](unsigned lane) { state.seen[lane] = seen; });
  state.part_synced = now_;
  has_masks_ = true;
}

BlockClocks::LaneTimes BlockClocks::seen_by(const Warp& warp, LaneMask lanes) const {
  LaneTimes seen{};
  if (warp.part_synced > warp.synced) {
    for_each_lane(lanes, [&](unsigned lane) {
      for (unsigned other = 0; other < kWarpSize; ++other) seen[other] = std::max(seen[other], warp.seen[lane][other]);
    });
  }
  for_each_lane(lanes, [&](unsigned lane) { seen[lane] = now_; });
  return seen;
}

VectorClock BlockClocks::past_of(unsigned warp, LaneMask lanes) const {
  const Warp& state = warps_[warp];
  const bool whole_warp = (state.lanes & ~lanes) == 0;
  VectorClock past(block_key(block_), barrier_);
  past.join({warp_key(block_, warp), whole_warp ? now_ : state.synced});
  if (!whole_warp) {
    const LaneTimes seen = seen_by(state, lanes);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      if (seen[lane] > state.synced) past.join({thread_key(block_, warp, lane), seen[lane]});
    }
  }
  past.join(state.acquired);
  return past;
}

void BlockClocks::fence(unsigned warp, LaneMask lanes, ptx::Scope scope) {
  has_clocks_ = true;
  ++now_;
  Warp& state = warps_[warp];
  const VectorClock past = past_of(warp, lanes);
  state.fenced_for_block.join(past);
  if (scope != ptx::Scope::block) state.fenced_for_device.join(past);
}

void BlockClocks::release(unsigned warp, ShadowAddress flag, ReleaseClocks* device) {
  const Warp& state = warps_[warp];
  if (!state.fenced_for_block.empty()) release_clocks_[flag].join(state.fenced_for_block);
  if (device != nullptr && !state.fenced_for_device.empty()) (*device)[flag].join(state.fenced_for_device);
}

void BlockClocks::acquire(unsigned warp, ShadowAddress flag, const ReleaseClocks* device) {
  for (const ReleaseClocks* clocks : {static_cast<const ReleaseClocks*>(&release_clocks_), device}) {
    if (clocks == nullptr) continue;
    if (const auto found = clocks->find(flag); found != clocks->end()) {
      warps_[warp].acquired.join(found->second);
      has_clocks_ = true;
    }
  }
}

}  // namespace cudalab::detectors
