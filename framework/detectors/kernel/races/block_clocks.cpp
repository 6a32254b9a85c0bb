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

void BlockClocks::Warp::acquire(const VectorClock& released) {
  observed.join(released);
  if (unfenced_read) acquired.join(released);
}

void BlockClocks::Warp::join(const Warp& other) {
  if (other.unfenced_read) {
    if (!unfenced_read) acquired = observed;
    if (!unfenced_read || unfenced_read->time < other.unfenced_read->time) unfenced_read = other.unfenced_read;
    observed.join(other.observed);
    acquired.join(other.acquired);
    observed_in_block.join(other.observed_in_block);
  } else {
    acquire(other.observed);
  }
  fenced_for_block.join(other.fenced_for_block);
  fenced_for_device.join(other.fenced_for_device);
  has_published |= other.has_published;
}

void BlockClocks::Warp::clear_clocks() {
  observed = acquired = observed_in_block = fenced_for_block = fenced_for_device = {};
  unfenced_read.reset();
  has_published = false;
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
    warp.has_just_polled = false;
    if (has_clocks_) warp.clear_clocks();
  }
  if (has_clocks_) {
    release_clocks_ = {};
    arrivals_ = {};
  }
  has_clocks_ = has_masks_ = false;
}

bool BlockClocks::has_later_time(const VectorClock& clock, const AccessRecord& access, unsigned lane) {
  return access.time < clock.time_of(block_key(access.block)) ||
         access.time < clock.time_of(warp_key(access.block, access.warp)) ||
         access.time < clock.time_of(thread_key(access.block, access.warp, lane));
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

void BlockClocks::bring_to_barrier(Warp& pool, unsigned warp, LaneMask lanes) const {
  pool.join(warps_[warp]);
  pool.acquire(past_of(warp, lanes));
  pool.same_value_lanes |= warps_[warp].same_value_lanes;
}

void BlockClocks::arrive(unsigned warp, LaneMask lanes, unsigned barrier) {
  has_clocks_ = true;
  ++now_;
  bring_to_barrier(arrivals_[barrier], warp, lanes);
}

void BlockClocks::partial_barrier(std::span<const LaneMask> waited, std::optional<unsigned> barrier) {
  has_clocks_ = true;
  ++now_;
  Warp pool = barrier ? arrivals_[*barrier] : Warp{};
  for (unsigned warp = 0; warp < waited.size(); ++warp) {
    if (waited[warp] != 0) bring_to_barrier(pool, warp, waited[warp]);
  }
  for (unsigned warp = 0; warp < waited.size(); ++warp) {
    if (waited[warp] == 0) continue;
    warps_[warp].join(pool);
    if (pool.same_value_lanes != 0) add_same_value_lanes(warp, waited[warp]);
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
  return past;
}

void BlockClocks::release_fence(unsigned warp, LaneMask lanes, ptx::Scope scope) {
  has_clocks_ = true;
  ++now_;
  Warp& state = warps_[warp];
  VectorClock past = past_of(warp, lanes);
  past.join(state.observed);
  state.fenced_for_block.join(past);
  if (scope != ptx::Scope::block) state.fenced_for_device.join(past);
  state.has_published = !state.has_just_polled;
}

void BlockClocks::acquire_fence(unsigned warp, ptx::Scope scope) {
  Warp& state = warps_[warp];
  if (scope == ptx::Scope::block) {
    state.acquired.join(state.observed_in_block);
  } else {
    state.unfenced_read.reset();
    state.acquired = state.observed_in_block = {};
  }
}

void BlockClocks::write_flag(unsigned warp, ShadowAddress flag, ReleaseClocks* device) {
  const Warp& state = warps_[warp];
  if (!state.fenced_for_block.empty()) release_clocks_[flag].join(state.fenced_for_block);
  if (device != nullptr && !state.fenced_for_device.empty()) (*device)[flag].join(state.fenced_for_device);
}

void BlockClocks::read_flag(unsigned warp, ShadowAddress flag, const ReleaseClocks* device,
                            const std::optional<FlagRead>& unfenced) {
  Warp& state = warps_[warp];
  for (const ReleaseClocks* clocks : {static_cast<const ReleaseClocks*>(&release_clocks_), device}) {
    if (clocks == nullptr) continue;
    const auto found = clocks->find(flag);
    if (found == clocks->end()) continue;
    has_clocks_ = true;
    if (!unfenced) {
      state.acquire(found->second);
      continue;
    }
    const VectorClock before = state.observed;
    state.observed.join(found->second);
    if (!state.observed.is_copy_of(before)) {
      if (!state.unfenced_read) state.acquired = before;
      state.unfenced_read = unfenced;
    }
    if (state.unfenced_read && clocks == &release_clocks_) state.observed_in_block.join(found->second);
  }
}

}  // namespace cudalab::detectors
