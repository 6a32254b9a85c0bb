#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "framework/trace/source_line.hpp"

namespace cudalab {

/// What can decide how long a kernel takes.
enum class Limiter : std::uint8_t {
  memory,  ///< Global memory and its caches.
  shared_memory,
  arithmetic,
  atomics,
  latency,      ///< Warps wait for results, although the GPU is nearly full.
  occupancy,    ///< The same, but the GPU has room for many more warps.
  host_memory,  ///< Managed memory's page faults, and accesses to pinned memory.
  launch,       ///< Starting the kernel and its blocks.
};
inline constexpr std::size_t kLimiterCount = static_cast<std::size_t>(Limiter::launch) + 1;

/// Why a launch takes its modelled time.
struct Bottleneck {
  Limiter limiter = Limiter::launch;
  std::array<float, kLimiterCount> alone_us{};  ///< By Limiter: how long the launch would take if only that counted.
  SourceLine line;           ///< The one that asks the most of the limiter. Unknown where no line is to blame.
  float line_share = 0;      ///< From 0 to 1.
  float occupancy = 0;       ///< The share of the GPU's warp slots that the launch fills.
  bool blocks_wait = false;  ///< The GPU cannot hold all the blocks at once.
  bool many_blocks = false;  ///< Starting the blocks takes longer than the launch itself.

  // For a roofline.
  float flops = 0, bytes = 0;  ///< The bytes that are moved to and from the L2 cache or memory, each once.
  float running_us = 0;        ///< Without the latency of the launch.
  float peak_gflops = 0, peak_gb_per_s = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(limiter, alone_us, line, line_share, occupancy, blocks_wait, many_blocks, flops, bytes, running_us,
            peak_gflops, peak_gb_per_s);
  }
};

}  // namespace cudalab
