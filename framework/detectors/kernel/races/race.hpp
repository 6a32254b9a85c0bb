#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/access_record.hpp"

namespace cudalab::detectors {

/// Two threads that touched one byte with nothing to order them.
struct Race {
  struct Side {
    AccessRecord record;
    unsigned lane = 0;

    std::uint32_t thread() const { return record.warp * kWarpSize + lane; }
  };

  Side earlier, later;
  ShadowAddress address = 0;
  std::uint32_t width = 0;     ///< Of the later access.
  bool several_lanes = false;  ///< More than one lane of the later access touched that byte.

  bool across_blocks() const { return earlier.record.block != later.record.block; }
  bool across_warps() const { return across_blocks() || earlier.record.warp != later.record.warp; }
};

/// The first race of each pair of instructions on each buffer, in the order found.
class RaceLog {
 public:
  void add(const Race& race) {
    const Key key{race.earlier.record.site, race.later.record.site, race.address >> kOffsetBits, race.across_blocks(),
                  race.across_warps()};
    if (known_.insert(key).second) races_.push_back(race);
  }
  const std::vector<Race>& races() const { return races_; }

 private:
  using Key = std::tuple<ptx::Site, ptx::Site, ShadowAddress, bool, bool>;

  std::set<Key> known_;
  std::vector<Race> races_;
};

}  // namespace cudalab::detectors
