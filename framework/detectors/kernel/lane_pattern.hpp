#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/byte_bitmap.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// The addresses of a request's lanes, relative to its first lane. An instruction nearly always repeats its last
/// pattern at another address, so whatever follows from the pattern is computed once and remembered.
class LanePattern : public std::enable_shared_from_this<LanePattern> {
 public:
  /// The lanes on one address.
  struct Group {
    std::uint64_t distance = 0;  ///< From the first lane, modulo 2^64.
    LaneMask lanes = 0;
  };

  /// `base` is the offset of the access's first lane.
  bool fits(const ptx::WarpAccess& access, std::uint64_t base) const;
  void analyse(const ptx::WarpAccess& access, std::uint64_t base);

  LaneMask lanes() const { return lanes_; }
  unsigned lane_count() const { return lane_count_; }
  std::uint32_t width() const { return width_; }
  /// Bit i: each lane touches its byte i.
  std::uint32_t used_bytes() const { return used_bytes_; }
  /// For each lane. It is 0 for those that take no part.
  const std::array<std::uint64_t, kWarpSize>& distances() const { return distances_; }
  /// In the order of their first lanes.
  std::span<const Group> groups() const { return {groups_.data(), group_count_}; }
  unsigned largest_group() const;
  /// The bitwise or of all distances, which shows their alignment.
  std::uint64_t distance_bits() const { return distance_bits_; }
  /// From the first lane to the end of the highest.
  std::uint64_t reach() const { return reach_; }
  /// No two lanes touch the same byte.
  bool disjoint() const { return disjoint_; }
  /// A row is a run of lanes, each just after the one before in memory. These lanes begin one.
  LaneMask row_starts() const { return row_starts_; }
  /// All 32 lanes take part, and each half of the warp is a row.
  bool in_half_rows() const {
    return lanes_ == kAllLanes && (row_starts_ & ~(only_lane(0) | only_lane(ptx::kHalfWarp))) == 0;
  }
  /// The logarithm of the narrowest cell that the race check needs, if all lanes are aligned to their width.
  unsigned cell_bits() const { return cell_bits_; }

  [[gnu::always_inline]] ByteMask bytes_at(std::uint64_t base) const {
    const unsigned start = base % 64;
    if ((known_masks_ >> start & 1) == 0) [[unlikely]] {
      find_mask(start);
    }
    return {base / 64, {mask_words_.data() + masks_[start].begin, masks_[start].count}};
  }

  /// Distinct 32-byte sectors.
  unsigned sectors(std::uint64_t base) const {
    std::uint8_t& known = sectors_[base % kSectorBytes];
    return known != kUnknown ? known : known = count_sectors(base % kSectorBytes);
  }
  unsigned needed_sectors() const { return (group_count_ * width_ + kSectorBytes - 1) / kSectorBytes; }
  /// Passes over the shared-memory banks beyond the fewest that the width needs.
  unsigned bank_conflicts(std::uint64_t base) const {
    std::uint8_t& known = conflicts_[base % kBankBytes];
    return known != kUnknown ? known : known = count_conflicts(base % kBankBytes);
  }

  /// Whether its PatternTable keeps it unchanged until the launch ends.
  bool kept() const { return kept_; }

 private:
  friend class PatternTable;
  static constexpr unsigned kBankBytes = 4;
  static constexpr std::uint8_t kUnknown = 0xff;

  struct MaskWords {
    std::uint16_t begin = 0, count = 0;
  };

  [[gnu::noinline]] void find_mask(unsigned start) const;
  [[gnu::noinline]] unsigned count_sectors(unsigned start) const;
  [[gnu::noinline]] unsigned count_conflicts(unsigned start) const;

  LaneMask lanes_ = 0, row_starts_ = 0;
  std::uint32_t width_ = 0, used_bytes_ = 0;
  unsigned lane_count_ = 0, group_count_ = 0, cell_bits_ = 0;
  bool disjoint_ = false;
  mutable bool kept_ = false;
  std::uint64_t distance_bits_ = 0;
  std::uint64_t reach_ = 0;
  // These depend on where the first lane lies in its 64 bytes, its sector or its word.
  mutable std::uint64_t known_masks_ = 0;
  mutable std::vector<ByteMask::Word> mask_words_;
  mutable std::array<std::uint8_t, kSectorBytes> sectors_{};
  mutable std::array<std::uint8_t, kBankBytes> conflicts_{};
  mutable std::array<MaskWords, 64> masks_{};
  std::array<std::uint64_t, kWarpSize> distances_{};
  std::array<Group, kWarpSize> groups_{};
};

/// The patterns that a launch has used lately, by WarpAccess::shape.
class PatternTable {
 public:
  /// Makes `pattern`, which may be null, that of the access. A pattern never changes while anything else holds it.
  void find(const ptx::WarpAccess& access, std::uint64_t base, std::shared_ptr<LanePattern>& pattern);
  /// Likewise for a shape that `find` has seen lately. False for any other.
  bool recall(std::uint64_t shape, std::shared_ptr<LanePattern>& pattern) const {
    const Entry& entry = entries_[shape % entries_.size()];
    if (entry.shape == shape) pattern = entry.pattern;
    return entry.shape == shape;
  }
  /// Holds the pattern until the launch ends. False if too many are held already.
  bool keep(const LanePattern& pattern);

 private:
  struct Entry {
    std::uint64_t shape = 0;
    std::shared_ptr<LanePattern> pattern;
  };

  std::array<Entry, ptx::kLiveShapes> entries_;
  std::vector<std::shared_ptr<const LanePattern>> kept_;
};

}  // namespace cudalab::detectors
