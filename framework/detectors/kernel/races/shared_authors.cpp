#include "framework/detectors/kernel/races/shared_authors.hpp"

#include <algorithm>
#include <cstring>

namespace cudalab::detectors {

void SharedAuthors::wrote(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base) {
  const std::uint32_t width = access.width;
  if (const std::uint64_t end = base + pattern.reach(); end > authors_.size()) authors_.resize(std::bit_ceil(end));
  std::uint16_t* const authors = authors_.data();
  const unsigned first = access.warp.warp * kWarpSize + 1;
  constexpr std::uint64_t kEachByte = 0x0001'0001'0001'0001;
  if (pattern.contiguous() && width == 4) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::uint64_t word = (first + lane) * kEachByte;
      std::memcpy(authors + base + 4 * std::size_t{lane}, &word, sizeof word);
    }
    return;
  }
  for (const LanePattern::Group& group : pattern.groups()) {
    std::fill_n(authors + (base + group.distance), width, first + last_lane(group.lanes));
  }
}

unsigned SharedAuthors::exchanges(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base) const {
  const unsigned first = access.warp.warp * kWarpSize + 1;
  const std::uint16_t* const authors = authors_.data();
  const std::size_t size = authors_.size();
  LaneMask foreign = 0;
  for (unsigned word = 0; word < access.width; word += 4) {
    if ((access.used_bytes >> word & 0xf) == 0) continue;
    for (const LanePattern::Group& group : pattern.groups()) {
      const std::uint64_t offset = base + word + group.distance;
      const unsigned author = offset < size ? authors[offset] : 0;
      if (author != 0) foreign |= author - first < kWarpSize ? group.lanes & ~only_lane(author - first) : group.lanes;
    }
  }
  return count_lanes(foreign);
}

}  // namespace cudalab::detectors
