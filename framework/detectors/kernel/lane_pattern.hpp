#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// The addresses of a request's lanes, relative to its first lane. An instruction nearly always repeats its last
/// pattern at another address. So each instruction keeps one, and its sectors and bank conflicts are computed once.
class LanePattern {
 public:
  /// The lanes on one address.
  struct Group {
    std::uint64_t distance = 0;  ///< From the first lane, modulo 2^64.
    LaneMask lanes = 0;
  };

  /// `base` is the offset of the access's first lane.
  bool fits(const ptx::WarpAccess& access, std::uint64_t base) const {
    return access.lanes == lanes_ && access.width == width_ &&
           ((access.contiguous && contiguous_) || repeats(access.offsets, base));
  }
  void analyse(const ptx::WarpAccess& access, std::uint64_t base);

  std::span<const Group> groups() const { return {groups_.data(), group_count_}; }
  /// All 32 lanes, each just after the one before.
  bool contiguous() const { return contiguous_; }
  std::uint32_t width() const { return width_; }
  unsigned lane_count() const { return lane_count_; }
  /// The bitwise or of all distances, which shows their alignment.
  std::uint64_t distance_bits() const { return distance_bits_; }
  /// From the first lane to the end of the highest.
  std::uint64_t reach() const { return reach_; }
  unsigned largest_group() const;

  /// Distinct 32-byte sectors.
  unsigned sectors(std::uint64_t base) {
    return remembered(sectors_, base % kSectorBytes, &LanePattern::count_sectors);
  }
  unsigned needed_sectors() const { return (group_count_ * width_ + kSectorBytes - 1) / kSectorBytes; }
  /// Passes over the shared-memory banks beyond the fewest that the width needs.
  unsigned bank_conflicts(std::uint64_t base) {
    return remembered(conflicts_, base % kBankBytes, &LanePattern::count_conflicts);
  }

 private:
  static constexpr unsigned kSectorBytes = 32;
  static constexpr unsigned kBankBytes = 4;
  static constexpr std::uint8_t kUnknown = 0xff;

  bool repeats(const std::uint64_t* offsets, std::uint64_t base) const;
  unsigned count_sectors(unsigned start) const;
  unsigned count_conflicts(unsigned start) const;

  unsigned remembered(std::span<std::uint8_t> known, unsigned start, unsigned (LanePattern::*count)(unsigned) const) {
    if (known[start] == kUnknown) known[start] = (this->*count)(start);
    return known[start];
  }

  LaneMask lanes_ = 0;
  std::uint32_t width_ = 0;
  unsigned lane_count_ = 0;
  unsigned group_count_ = 0;
  bool contiguous_ = false;
  std::uint64_t distance_bits_ = 0;
  std::uint64_t reach_ = 0;
  std::array<std::uint8_t, kSectorBytes> sectors_{};  ///< By where the first lane lies in its sector.
  std::array<std::uint8_t, kBankBytes> conflicts_{};  ///< Likewise, in its word.
  std::array<std::uint64_t, kWarpSize> distances_{};
  std::array<Group, kWarpSize> groups_{};
};

}  // namespace cudalab::detectors
