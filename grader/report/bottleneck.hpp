#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "framework/trace/trace.hpp"

/// What limits each kernel, in the timing model, and what to do about it.
namespace cudalab::report {

struct KernelLimit {
  const KernelRecord* longest = nullptr;  ///< The launch that the rest is about.
  std::uint64_t launches = 0;
  double total_us = 0;
  std::string summary;   ///< "`add` is limited by global memory".
  std::string roofline;  ///< How near it is to the GPU's limits. Empty for a very short kernel.
  SourceLine line;       ///< The one to work on first, if there is one.
  std::string advice;
};

/// The kernel that takes the most time first. A measured trace has none.
std::vector<KernelLimit> kernel_limits(const Trace& trace);

/// As in JSON: "memory", "shared-memory" and so on.
std::string_view name_of(Limiter limiter);
/// "global memory", "latency".
std::string_view limiter_text(Limiter limiter);

}  // namespace cudalab::report
