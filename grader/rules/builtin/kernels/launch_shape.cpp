#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

struct LaunchMeasure {
  std::string_view name, phrase;
  std::uint64_t (*of)(const KernelRecord&);
};

constexpr std::array<LaunchMeasure, 5> kLaunchMeasures{{
    {"blocks", "blocks", [](const KernelRecord& kernel) { return kernel.grid.volume(); }},
    {"threads_per_block", "threads in each block", [](const KernelRecord& kernel) { return kernel.block.volume(); }},
    {"threads", "threads", [](const KernelRecord& kernel) { return kernel.grid.volume() * kernel.block.volume(); }},
    {"shared_bytes", "bytes of shared memory in each block",
     [](const KernelRecord& kernel) { return std::uint64_t{kernel.shared_bytes}; }},
    {"local_bytes", "bytes of local memory in each thread",
     [](const KernelRecord& kernel) { return std::uint64_t{kernel.residency.local_bytes}; }},
}};

}  // namespace

Rule launch_shape(Settings& settings) {
  const LaunchMeasure measure = row_setting(settings, "largest", kLaunchMeasures);
  const Bounds bounds(settings);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const auto size_of = [&](OpId id) -> std::uint64_t {
      const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
      return kernel && !kernel->library ? measure.of(*kernel) : 0;
    };
    const std::vector<OpId> kernels = analysis.contributing(kKernels);
    if (kernels.empty()) return none_contributes(kKernels);
    const OpId largest =
        *std::max_element(kernels.begin(), kernels.end(), [&](OpId a, OpId b) { return size_of(a) < size_of(b); });
    const std::optional<std::string> bound = bounds.broken_by(size_of(largest), analysis);
    if (!bound) return std::nullopt;
    return analysis.breach(fmt::format("your largest launch is {}, with {} {}; {}", analysis.named(largest),
                                       size_of(largest), measure.phrase, *bound),
                           {largest});
  };
}

}  // namespace cudalab::rules
