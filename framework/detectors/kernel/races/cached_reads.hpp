#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "framework/detectors/kernel/lane_pattern.hpp"
#include "framework/detectors/kernel/races/access_record.hpp"
#include "framework/detectors/kernel/races/vector_clock.hpp"

namespace cudalab::detectors {

/// The global memory that one running block has read with ordinary loads, and that may now be in its L1 cache. A write
/// by another block does not update that cache, so without a fence a later load can return the old value.
///
/// The cache holds whole sectors of 32 bytes. A neighbour in the same sector counts as cached until the block's next
/// fence. A word that the block itself loaded counts for the rest of the launch.
class CachedReads {
 public:
  void clear();
  /// `observed` holds the writes of other blocks that this load is sure to see.
  void add(ShadowAddress first_lane, const LanePattern& pattern, ptx::Site site, const VectorClock& observed);
  void fence() { ++fences_; }

  /// A load that may have cached `address` before that lane of `write` changed it.
  std::optional<ptx::Site> load_before(const AccessRecord& write, unsigned lane, ShadowAddress address) const;

 private:
  /// The first of some loads from a sector, and a bit for each 4-byte word that any of them read.
  struct Loads {
    VectorClock observed;
    ptx::Site site = 0;
    std::uint8_t words = 0;
  };
  struct Sector {
    Loads older;   ///< From before the fence that `latest` follows.
    Loads latest;  ///< All between the same two fences.
    std::uint32_t fences_before_latest = 0;
  };

  std::unordered_map<std::uint64_t, Sector> sectors_;
  std::uint32_t fences_ = 0;
};

}  // namespace cudalab::detectors
