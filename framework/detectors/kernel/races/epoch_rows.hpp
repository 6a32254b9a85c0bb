#pragma once

#include <cstring>

#include "framework/detectors/kernel/races/shadow.hpp"

// Operations on a row of 32 epochs, in the 16-byte vectors that every x86-64 and arm64 processor has.
namespace cudalab::detectors {

using EpochQuad [[gnu::vector_size(16)]] = Epoch;
inline constexpr EpochQuad kQuadLanes{0, 1, 2, 3};

/// The bitwise or, over the row, of `measure(epochs, first_lane)`.
template <class Measure>
[[gnu::always_inline]] inline Epoch fold_row(const Epoch* row, Measure measure) {
  EpochQuad bits{};
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    EpochQuad epochs;
    std::memcpy(&epochs, row + lane, sizeof epochs);
    bits |= measure(epochs, lane);
  }
  return bits[0] | bits[1] | bits[2] | bits[3];
}

inline void number_row(Epoch* row, Epoch first) {
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    const EpochQuad epochs = kQuadLanes + first + lane;
    std::memcpy(row + lane, &epochs, sizeof epochs);
  }
}

inline bool row_is_numbered(const Epoch* row, Epoch first) {
  return fold_row(row, [&](EpochQuad epochs, unsigned lane) { return epochs ^ (kQuadLanes + first + lane); }) == 0;
}

inline bool row_is_below(const Epoch* row, Epoch floor) {
  return fold_row(row, [&](EpochQuad epochs, unsigned) { return floor - 1 - (epochs & ~kFarApart); }) < kFarApart;
}

}  // namespace cudalab::detectors
