#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/actor.hpp"

namespace cudalab::detectors {

/// Two threads that touched one byte with nothing to order them.
struct Race {
  struct Side {
    Actor actor;
    unsigned lane = 0;

    std::uint32_t thread() const { return actor.warp * kWarpSize + lane; }
  };

  Side earlier, later;
  Place place = 0;
  std::uint32_t width = 0;  ///< Of the later access.
  bool crowded = false;     ///< Several lanes of the later access were on that byte.

  bool across_blocks() const { return earlier.actor.block != later.actor.block; }
  bool across_warps() const { return across_blocks() || earlier.actor.warp != later.actor.warp; }
};

/// The first race of each pair of instructions on each buffer, in the order found.
class RaceLog {
 public:
  void add(const Race& race) {
    const Key key{race.earlier.actor.site, race.later.actor.site, race.place >> kOffsetBits, race.across_blocks(),
                  race.across_warps()};
    if (known_.insert(key).second) races_.push_back(race);
  }
  const std::vector<Race>& races() const { return races_; }

 private:
  using Key = std::tuple<ptx::Site, ptx::Site, Place, bool, bool>;

  std::set<Key> known_;
  std::vector<Race> races_;
};

}  // namespace cudalab::detectors
