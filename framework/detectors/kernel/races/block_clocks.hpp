#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/access_record.hpp"
#include "framework/detectors/kernel/races/vector_clock.hpp"

namespace cudalab::detectors {

/// For each flag, lock or counter: the accesses that its writers have released through it.
using ReleaseClocks = std::unordered_map<ShadowAddress, VectorClock>;

/// The happens-before relation for one running block: which earlier accesses are ordered before what its threads do
/// now.
///
/// The block has one logical time, which advances at every barrier, __syncwarp and fence. Each access records that
/// time. Order is kept as bounds, which mean "accesses with a smaller time are ordered", on three levels:
/// - __syncthreads() sets one bound for the block, and a full __syncwarp() one for the warp.
/// - __syncwarp() with a partial mask fills a table with a bound for each pair of lanes.
/// - Fences, flags and named barriers use vector clocks. A kernel without them never pays for one.
///
/// Vector clocks are kept for each warp and not for each thread, because a lane may pass a flag's value to the others
/// with a shuffle. This can hide a race between lanes, but cannot cause a false one.
class BlockClocks {
 public:
  explicit BlockClocks(std::uint32_t threads);

  void start(std::uint32_t block);
  std::uint32_t block() const { return block_; }
  std::uint32_t now() const { return now_; }

  /// The subset of `lanes` in `warp` that is not ordered after the access that `lane` made in `earlier`.
  LaneMask unordered(const AccessRecord& earlier, unsigned lane, unsigned warp, LaneMask lanes) const {
    if (earlier.block == block_) {
      if (earlier.time < barrier_) return 0;
      if (earlier.warp == warp) lanes = unordered_in_warp(earlier.time, lane, warps_[warp], lanes);
    }
    return lanes == 0 || (!warps_[warp].acquired.empty() && acquired(earlier, lane, warp)) ? 0 : lanes;
  }
  /// Whether a barrier puts all of `earlier` before all of `warp`.
  bool passed(const AccessRecord& earlier, unsigned warp) const {
    return earlier.block == block_ && earlier.time < (earlier.warp == warp ? warps_[warp].synced : barrier_);
  }
  /// Whether anything but whole barriers and a thread's own order may order two accesses.
  bool has_partial_order() const { return has_clocks_ || has_masks_; }

  void full_barrier();
  void partial_barrier(std::span<const LaneMask> threads);
  void sync_warp(unsigned warp, LaneMask lanes);
  void fence(unsigned warp, LaneMask lanes, ptx::Scope scope);
  bool has_fenced(unsigned warp) const { return !warps_[warp].fenced_for_block.empty(); }

  /// An atomic or volatile write releases the accesses that came before its warp's fences, and such a read of the same
  /// flag acquires them. `device` holds the launch's release clocks, and is null for an access of block scope.
  void release(unsigned warp, ShadowAddress flag, ReleaseClocks* device);
  void acquire(unsigned warp, ShadowAddress flag, const ReleaseClocks* device);

  /// Lanes that stored a value which another thread stored too, and those ordered after them. They may read it back.
  LaneMask same_value_lanes(unsigned warp) const { return warps_[warp].same_value_lanes; }
  void add_same_value_lanes(unsigned warp, LaneMask lanes) { warps_[warp].same_value_lanes |= lanes; }

 private:
  using LaneTimes = std::array<std::uint32_t, kWarpSize>;

  /// Each time here is a bound: accesses before it are ordered.
  struct Warp {
    LaneMask lanes = 0;
    LaneMask same_value_lanes = 0;
    std::uint32_t synced = 0;       ///< Of the whole warp, or the block.
    std::uint32_t part_synced = 0;  ///< The latest time in `seen`, which counts only if this is after `synced`.
    std::vector<LaneTimes> seen;    ///< For each lane, of each other lane.
    VectorClock acquired, fenced_for_block, fenced_for_device;

    void join(const Warp& other);
  };

  static LaneMask unordered_in_warp(std::uint32_t time, unsigned lane, const Warp& warp, LaneMask lanes) {
    if (time < warp.synced) return 0;
    lanes &= ~only_lane(lane);
    if (time < warp.part_synced) {
      for_each_lane(lanes,
                    [&](unsigned other) { lanes &= time < warp.seen[other][lane] ? ~only_lane(other) : kAllLanes; });
    }
    return lanes;
  }
  bool acquired(const AccessRecord& earlier, unsigned lane, unsigned warp) const;
  /// The bound for each lane of the warp, as `lanes` see it together.
  LaneTimes seen_by(const Warp& warp, LaneMask lanes) const;
  /// All that happens before these lanes now.
  VectorClock past_of(unsigned warp, LaneMask lanes) const;

  std::uint32_t block_ = 0;
  std::uint32_t now_ = 0;
  std::uint32_t barrier_ = 0;
  bool has_clocks_ = false;
  bool has_masks_ = false;
  std::vector<Warp> warps_;
  ReleaseClocks release_clocks_;
};

}  // namespace cudalab::detectors
