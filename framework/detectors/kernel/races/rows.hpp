#pragma once

#include <cstring>

#include "framework/detectors/kernel/races/shadow.hpp"

// Operations on a row of 32 stamps, in the 16-byte vectors that every x86-64 and arm64 processor has.
namespace cudalab::detectors {

using StampQuad [[gnu::vector_size(16)]] = Stamp;
inline constexpr StampQuad kQuadLanes{0, 1, 2, 3};

/// The bitwise or, over the row, of `measure(stamps, first_lane)`.
template <class Measure>
[[gnu::always_inline]] inline Stamp fold_row(const Stamp* row, Measure measure) {
  StampQuad bits{};
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    StampQuad stamps;
    std::memcpy(&stamps, row + lane, sizeof stamps);
    bits |= measure(stamps, lane);
  }
  return bits[0] | bits[1] | bits[2] | bits[3];
}

inline void number_row(Stamp* row, Stamp first) {
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    const StampQuad stamps = kQuadLanes + first + lane;
    std::memcpy(row + lane, &stamps, sizeof stamps);
  }
}

inline bool row_is_numbered(const Stamp* row, Stamp first) {
  return fold_row(row, [&](StampQuad stamps, unsigned lane) { return stamps ^ (kQuadLanes + first + lane); }) == 0;
}

inline bool row_is_below(const Stamp* row, Stamp floor) {
  return fold_row(row, [&](StampQuad stamps, unsigned) { return floor - 1 - (stamps & ~kFarApart); }) < kFarApart;
}

}  // namespace cudalab::detectors
