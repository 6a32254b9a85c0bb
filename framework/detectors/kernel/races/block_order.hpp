#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/actor.hpp"
#include "framework/detectors/kernel/races/knowledge.hpp"

namespace cudalab::detectors {

/// What has been released through each flag, lock or counter.
using Channels = std::unordered_map<Place, Knowledge>;

/// Says which earlier accesses happen before what the threads of one running block do now.
///
/// The block's time advances at each synchronisation. Barriers and __syncwarp cost a few stores; vector clocks come in
/// only with fences and partial barriers. Those clocks are kept for each warp, so that what one lane acquires may reach
/// the others through a shuffle.
class BlockOrder {
 public:
  explicit BlockOrder(std::uint32_t threads);

  void start(std::uint32_t block);
  std::uint32_t block() const { return block_; }
  std::uint32_t now() const { return now_; }

  /// Those of `lanes` in `warp` that the access of `earlier`'s lane does not happen before.
  LaneMask unordered(const Actor& earlier, unsigned lane, unsigned warp, LaneMask lanes) const {
    if (earlier.block == block_) {
      if (earlier.time < barrier_) return 0;
      if (earlier.warp == warp) lanes = unordered_in_warp(earlier.time, lane, warps_[warp], lanes);
    }
    return lanes == 0 || (!warps_[warp].acquired.empty() && acquired(earlier, lane, warp)) ? 0 : lanes;
  }
  /// Whether a barrier puts all of `earlier` before all of `warp`.
  bool passed(const Actor& earlier, unsigned warp) const {
    return earlier.block == block_ && earlier.time < (earlier.warp == warp ? warps_[warp].synced : barrier_);
  }
  /// Whether anything but whole barriers and a thread's own order may order two accesses.
  bool has_partial_order() const { return has_clocks_ || has_masks_; }

  void full_barrier();
  void partial_barrier(std::span<const LaneMask> threads);
  void sync_warp(unsigned warp, LaneMask lanes);
  void fence(unsigned warp, LaneMask lanes, ptx::Scope scope);
  bool has_fenced(unsigned warp) const { return !warps_[warp].fenced_for_block.empty(); }

  /// An atomic or volatile write passes on what its warp has fenced, and such a read takes that up. `device` is null
  /// for an access that reaches no further than the block.
  void release(unsigned warp, Place flag, Channels* device);
  void acquire(unsigned warp, Place flag, const Channels* device);

  /// Lanes that stored a value which another thread stored too, and those ordered after them. They may read it back.
  LaneMask twins(unsigned warp) const { return warps_[warp].twins; }
  void add_twins(unsigned warp, LaneMask lanes) { warps_[warp].twins |= lanes; }

 private:
  using LaneTimes = std::array<std::uint32_t, kWarpSize>;

  /// Each time here is a bound: accesses before it are ordered.
  struct Warp {
    LaneMask lanes = 0;
    LaneMask twins = 0;
    std::uint32_t synced = 0;       ///< Of the whole warp, or the block.
    std::uint32_t part_synced = 0;  ///< The latest time in `seen`, which is void unless this is after `synced`.
    std::vector<LaneTimes> seen;    ///< For each lane, of each other lane.
    Knowledge acquired, fenced_for_block, fenced_for_device;

    void learn(const Warp& other);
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
  bool acquired(const Actor& earlier, unsigned lane, unsigned warp) const;
  /// The bound for each lane of the warp, as `lanes` see it together.
  LaneTimes seen_by(const Warp& warp, LaneMask lanes) const;
  /// All that happens before these lanes now.
  Knowledge past_of(unsigned warp, LaneMask lanes) const;

  std::uint32_t block_ = 0;
  std::uint32_t now_ = 0;
  std::uint32_t barrier_ = 0;
  bool has_clocks_ = false;
  bool has_masks_ = false;
  std::vector<Warp> warps_;
  Channels channels_;
};

}  // namespace cudalab::detectors
