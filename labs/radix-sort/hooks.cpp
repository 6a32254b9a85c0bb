#include <cudalab/hooks.hpp>

using cudalab::hooks::Case;
using cudalab::hooks::Run;
using std::to_string;

/// Finds the kernel that moves the pairs, or their indices, once for each of the 32 bits. Each kernel is judged alone,
/// because a sort with few passes can store as much in total, when it counts and scans a large table.
std::string few_passes(const Case& test, const Run& run) {
  constexpr int kMostPasses = 24;     // Digits of 2 bits need 16.
  constexpr int kMostIntsAPair = 56;  // One launch that loops over 32 passes stores 64.
  const auto n = static_cast<std::uint64_t>(test.number("n"));

  struct Stores {
    int passes = 0;
    std::uint64_t ints = 0;
  };
  std::map<std::string, Stores> by_kernel;
  for (const auto& operation : run.operations) {
    const auto bytes = operation.counters.find("global_store_bytes");
    if (bytes == operation.counters.end()) continue;
    const std::uint64_t ints = bytes->second / sizeof(int);
    by_kernel[operation.name].ints += ints;
    if (ints >= n) ++by_kernel[operation.name].passes;
  }

  for (const auto& [kernel, stores] : by_kernel) {
    if (stores.passes > kMostPasses) {
      return "`" + kernel + "` makes " + to_string(stores.passes) +
             " passes (launches that store n ints or more); the limit is " + to_string(kMostPasses);
    }
    if (stores.ints > kMostIntsAPair * n) {
      return "`" + kernel + "` stores " + to_string(stores.ints) + " ints in global memory; the limit is " +
             to_string(kMostIntsAPair * n) + " ints (" + to_string(kMostIntsAPair) + " * n)";
    }
  }
  return {};
}
