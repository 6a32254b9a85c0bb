#include "framework/detectors/kernel/counters/shared_writers.hpp"

#include <algorithm>
#include <cstring>

namespace cudalab::detectors {

void SharedWriters::wrote(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base) {
  const std::uint32_t width = access.width;
  if (const std::uint64_t end = base + pattern.reach(); end > writers_.size()) writers_.resize(std::bit_ceil(end));
  std::uint16_t* const writers = writers_.data();
  const unsigned first = access.warp.warp * kWarpSize + 1;
  constexpr std::uint64_t kEachByte = 0x0001'0001'0001'0001;
  if (pattern.contiguous() && width == 4) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::uint64_t word = (first + lane) * kEachByte;
      std::memcpy(writers + base + 4 * std::size_t{lane}, &word, sizeof word);
    }
    return;
  }
  for (const LanePattern::Group& group : pattern.groups()) {
    std::fill_n(writers + (base + group.distance), width, first + last_lane(group.lanes));
  }
}

unsigned SharedWriters::exchanges(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base) const {
  const unsigned first = access.warp.warp * kWarpSize + 1;
  const std::uint16_t* const writers = writers_.data();
  const std::size_t size = writers_.size();
  LaneMask foreign = 0;
  for (unsigned word = 0; word < access.width; word += 4) {
    if ((access.used_bytes >> word & 0xf) == 0) continue;
    for (const LanePattern::Group& group : pattern.groups()) {
      const std::uint64_t offset = base + word + group.distance;
      const unsigned writer = offset < size ? writers[offset] : 0;
      if (writer != 0) foreign |= writer - first < kWarpSize ? group.lanes & ~only_lane(writer - first) : group.lanes;
    }
  }
  return count_lanes(foreign);
}

}  // namespace cudalab::detectors
