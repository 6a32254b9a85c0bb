// Blocks that all do the whole job give the right output, and storing the same value twice is not a race. This rule
// finds them by their stores. A launch repeats its work if, on average, each byte that it writes is stored again with
// the same value by another block. A flag that every block sets, beside results of its own, stays below that.
#include <fmt/format.h>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

std::uint64_t distinct_bytes_written(const Operation& launch) {
  std::uint64_t bytes = 0;
  for (const Access& access : launch.accesses) bytes += writes(access.mode) ? access.bytes.size() : 0;
  return bytes;
}

}  // namespace

Rule no_repeated_work(Settings& /*settings*/) {
  return [](const RunAnalysis& analysis) -> std::optional<Breach> {
    std::uint64_t total = 0, repeating = 0, heaviest = 0;
    std::optional<Breach> breach;
    for (const OpId id : analysis.contributing(kKernels)) {
      const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
      if (!kernel) continue;
      total += kernel->global_bytes;
      const std::uint64_t distinct = distinct_bytes_written(analysis.op(id));
      if (distinct == 0 || kernel->repeated_store_bytes < distinct) continue;
      repeating += kernel->global_bytes;
      if (kernel->global_bytes <= heaviest) continue;
      heaviest = kernel->global_bytes;
      breach = analysis.breach(fmt::format("the blocks of {} repeat each other's work: on average, each result is "
                                           "stored {} times, by different blocks",
                                           analysis.named(id), 1 + kernel->repeated_store_bytes / distinct),
                               {id});
    }
    // A small last step that every block repeats, such as adding up the blocks' totals, costs little.
    return 2 * repeating > total ? breach : std::nullopt;
  };
}

}  // namespace cudalab::rules
