#pragma once

#include <cstdint>

#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// What an access may overlap with, when nothing orders the two.
enum class Atomicity : std::uint8_t {
  plain,
  volatile_data,
  volatile_flag,  ///< A volatile load that polls, or a volatile store after a fence.
  atomic,
  block_atomic,  ///< Atomic only among the threads of its block.
};

constexpr bool is_atomic(Atomicity atomicity) {
  return atomicity == Atomicity::atomic || atomicity == Atomicity::block_atomic;
}

/// One memory instruction, run by one warp at one logical time of its block. All its lanes share the record.
struct AccessRecord {
  ptx::Site site = 0;
  std::uint32_t block = 0;
  std::uint32_t time = 0;
  std::uint8_t warp = 0;
  ptx::AccessKind kind = ptx::AccessKind::load;
  Atomicity atomicity = Atomicity::plain;
  bool counts = false;  ///< An atomic add, increment or decrement.

  bool operator==(const AccessRecord&) const = default;
};

/// Names one byte for the race detector. The low bits are an offset. The high bits are the buffer's id plus 1, or 0 for
/// the shared memory of the block in question.
using ShadowAddress = std::uint64_t;
inline constexpr unsigned kOffsetBits = 40;

constexpr ShadowAddress start_of(BufferId buffer) { return (ShadowAddress{buffer} + 1) << kOffsetBits; }
constexpr bool is_shared(ShadowAddress address) { return address >> kOffsetBits == 0; }
constexpr BufferId buffer_of(ShadowAddress address) { return static_cast<BufferId>((address >> kOffsetBits) - 1); }
constexpr std::uint64_t offset_of(ShadowAddress address) { return address & ((ShadowAddress{1} << kOffsetBits) - 1); }

}  // namespace cudalab::detectors
