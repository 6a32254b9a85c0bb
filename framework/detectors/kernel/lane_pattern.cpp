#include "framework/detectors/kernel/lane_pattern.hpp"

#include <algorithm>

namespace cudalab::detectors {
namespace {

/// Numbers up to 32 distinct keys in the order that they come.
class KeyNumbers {
 public:
  unsigned number_of(std::uint64_t key) {
    for (auto slot = static_cast<std::uint8_t>(key * 0x9e3779b97f4a7c15 >> 56);; ++slot) {
      if (slots_[slot] == 0) {
        keys_[count_] = key;
        slots_[slot] = ++count_;
      }
      if (keys_[slots_[slot] - 1] == key) return slots_[slot] - 1;
    }
  }
  unsigned count() const { return count_; }

 private:
  std::array<std::uint8_t, 256> slots_{};
  std::array<std::uint64_t, kWarpSize> keys_;
  unsigned count_ = 0;
};

}  // namespace

bool LanePattern::repeats(const std::uint64_t* offsets, std::uint64_t base) const {
  std::uint64_t difference = 0;
  if (lanes_ == kAllLanes) {
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < kWarpSize; ++lane) difference |= (offsets[lane] - base) ^ distances_[lane];
  } else {
    for_each_lane(lanes_, [&](unsigned lane) { difference |= (offsets[lane] - base) ^ distances_[lane]; });
  }
  return difference == 0;
}

void LanePattern::analyse(const ptx::WarpAccess& access, std::uint64_t base) {
  lanes_ = access.lanes;
  width_ = access.width;
  sectors_.fill(kUnknown);
  conflicts_.fill(kUnknown);

  KeyNumbers addresses;
  unsigned lane_count = 0;
  std::uint64_t bits = 0;
  std::uint64_t highest = 0;
  std::uint64_t out_of_line = 0;
  for_each_lane(lanes_, [&](unsigned lane) {
    const std::uint64_t distance = access.offsets[lane] - base;
    distances_[lane] = distance;
    bits |= distance;
    highest = std::max(highest, access.offsets[lane]);
    out_of_line |= distance ^ (lane * access.width);
    ++lane_count;
    const unsigned known = addresses.count();
    const unsigned number = addresses.number_of(distance);
    groups_[number] = {distance, only_lane(lane) | (number < known ? groups_[number].lanes : 0)};
  });
  lane_count_ = lane_count;
  group_count_ = addresses.count();
  distance_bits_ = bits;
  reach_ = highest - base + width_;
  contiguous_ = lanes_ == kAllLanes && out_of_line == 0;
}

unsigned LanePattern::largest_group() const {
  if (group_count_ == lane_count_) return 1;
  unsigned largest = 0;
  for (const Group& group : groups()) largest = std::max(largest, count_lanes(group.lanes));
  return largest;
}

unsigned LanePattern::count_sectors(unsigned start) const {
  KeyNumbers sectors;
  for (const Group& group : groups()) sectors.number_of((start + group.distance) / kSectorBytes);
  return sectors.count();
}

unsigned LanePattern::count_conflicts(unsigned start) const {
  // The banks serve 128 bytes a pass, so 8-byte requests go by half-warps and 16-byte ones by quarters. Lanes are
  // aligned to their width, so two lanes that share any bank also share their first bank.
  const unsigned phase_lanes = kWarpSize * kBankBytes / std::max(width_, kBankBytes);
  unsigned conflicts = 0;
  for (unsigned first = 0; first < kWarpSize; first += phase_lanes) {
    const LaneMask phase = (kAllLanes >> (kWarpSize - phase_lanes) << first) & lanes_;
    if (phase == 0) continue;
    KeyNumbers words;
    std::array<std::uint8_t, kWarpSize> depth{};
    for (const Group& group : groups()) {
      const std::uint64_t word = (start + group.distance) / kBankBytes;
      const unsigned known = words.count();
      if ((group.lanes & phase) != 0 && (width_ >= kBankBytes || words.number_of(word) == known)) {
        ++depth[word % kWarpSize];
      }
    }
    conflicts += *std::max_element(depth.begin(), depth.end()) - 1;
  }
  return conflicts;
}

}  // namespace cudalab::detectors
