#pragma once

#include <cstdint>

namespace cudalab {

/// A value that no run reaches. A few of them can still be added without overflow.
inline constexpr std::uint64_t kNoLimit = 1ULL << 60;

/// What one submission may use. Times are processor time, so a busy machine does not turn a pass into a timeout.
struct Limits {
  std::uint64_t source_bytes = 4 << 20;
  std::uint64_t compile_seconds = 180;
  std::uint64_t compile_memory_bytes = 4ULL << 30;
  std::uint64_t run_seconds = 20;  ///< Of host code, in one run.
  std::uint64_t host_memory_bytes = 4ULL << 30;
  std::uint64_t device_memory_bytes = 4ULL << 30;
  std::uint64_t threads = 256;
  std::uint64_t operations = 1'000'000;
  std::uint64_t warp_instructions = 2'000'000'000;  ///< Of all kernels, in one run.
  std::uint64_t output_bytes = 16 << 20;            ///< Printed, in one run.
  std::uint64_t file_bytes = 1ULL << 30;            ///< Of one file that it writes, and of its scratch folder.
};

}  // namespace cudalab
