#pragma once

#include <cstdint>

#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

enum class Atomicity : std::uint8_t {
  plain,
  volatile_access,  ///< It always goes to memory, so it can carry a flag. But it is not atomic.
  atomic,
  block_atomic,  ///< Atomic only among the threads of its block.
};

constexpr bool is_atomic(Atomicity atomicity) {
  return atomicity == Atomicity::atomic || atomicity == Atomicity::block_atomic;
}

/// Facts about an access that decide what it may overlap with. Each is one bit of AccessRecord::traits.
enum class Trait : std::uint8_t {
  counts = 1 << 0,        ///< An atomic add, increment or decrement.
  result_used = 1 << 1,   ///< An atomic whose old value the thread reads.
  polls = 1 << 2,         ///< A volatile or atomic read that a loop waits on.
  decides = 1 << 3,       ///< A read whose value decides a branch.
  only_decides = 1 << 4,  ///< A read whose value does nothing else.
  signals = 1 << 5,       ///< A volatile or atomic write after a fence that publishes data.
  read_only = 1 << 6,     ///< A load through the read-only cache (ld.global.nc).
};

/// One memory instruction, run by one warp at one logical time of its block. All its lanes share the record.
struct AccessRecord {
  ptx::Site site = 0;
  std::uint32_t block = 0;
  std::uint32_t time = 0;
  std::uint8_t warp = 0;
  ptx::AccessKind kind = ptx::AccessKind::load;
  Atomicity atomicity = Atomicity::plain;
  std::uint8_t traits = 0;

  bool has(Trait trait) const { return (traits & static_cast<std::uint8_t>(trait)) != 0; }
  void set(Trait trait, bool holds) { traits |= holds ? static_cast<std::uint8_t>(trait) : 0; }
  bool writes() const { return kind != ptx::AccessKind::load; }
  bool operator==(const AccessRecord&) const = default;
};

/// Names one byte for the race detector. The low bits are an offset. The high bits are the buffer's id plus 1, or 0 for
/// the shared memory of the block in question.
using ShadowAddress = std::uint64_t;
inline constexpr unsigned kOffsetBits = 40;

constexpr ShadowAddress start_of(BufferId buffer) { return (ShadowAddress{buffer} + 1) << kOffsetBits; }
/// Equal for two addresses in one buffer, and for any two in shared memory.
constexpr std::uint64_t owner_of(ShadowAddress address) { return address >> kOffsetBits; }
constexpr bool is_shared(ShadowAddress address) { return address >> kOffsetBits == 0; }
constexpr BufferId buffer_of(ShadowAddress address) { return static_cast<BufferId>((address >> kOffsetBits) - 1); }
constexpr std::uint64_t offset_of(ShadowAddress address) { return address & ((ShadowAddress{1} << kOffsetBits) - 1); }

}  // namespace cudalab::detectors
