#pragma once

#include <cstdint>

#include "framework/ptx/observer.hpp"

namespace cudalab::detectors {

/// How far an access takes part in synchronisation.
enum class Manner : std::uint8_t {
  plain,
  volatile_data,
  volatile_flag,  ///< A volatile load that polls, or a volatile store after a fence.
  atomic,
  block_atomic,  ///< Atomic only among the threads of its block.
};

/// One warp's run of one instruction, at one time of its block.
struct Actor {
  ptx::Site site = 0;
  std::uint32_t block = 0;
  std::uint32_t time = 0;
  std::uint8_t warp = 0;
  ptx::AccessKind kind = ptx::AccessKind::load;
  Manner manner = Manner::plain;
  bool counts = false;  ///< An atomic add, increment or decrement.

  bool operator==(const Actor&) const = default;
};

/// A byte of any buffer, or of a block's shared memory: the owner above, the offset below.
using Place = std::uint64_t;
inline constexpr unsigned kOffsetBits = 40;

constexpr Place start_of(BufferId buffer) { return (Place{buffer} + 1) << kOffsetBits; }
constexpr bool is_shared(Place place) { return place >> kOffsetBits == 0; }
constexpr BufferId buffer_of(Place place) { return static_cast<BufferId>((place >> kOffsetBits) - 1); }
constexpr std::uint64_t offset_of(Place place) { return place & ((Place{1} << kOffsetBits) - 1); }

}  // namespace cudalab::detectors
