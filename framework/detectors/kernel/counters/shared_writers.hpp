#pragma once

#include <cstdint>
#include <vector>

#include "framework/detectors/kernel/lane_pattern.hpp"

namespace cudalab::detectors {

/// Which thread last wrote each byte of a block's shared memory.
class SharedWriters {
 public:
  /// `base` is the offset of the first lane.
  void wrote(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base);
  /// How many lanes of a load get something that another thread wrote.
  unsigned exchanges(const ptx::WarpAccess& access, const LanePattern& pattern, std::uint64_t base) const;

 private:
  std::vector<std::uint16_t> writers_;  ///< Threads count from 1.
};

}  // namespace cudalab::detectors
