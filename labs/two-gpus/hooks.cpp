#include <algorithm>
#include <cudalab/hooks.hpp>

using cudalab::hooks::Case;
using cudalab::hooks::Operation;
using cudalab::hooks::Run;
using std::to_string;

namespace {

bool is_host_copy(const Operation& op) { return op.kind == "upload" || op.kind == "download"; }

/// One host thread has waited for another, as at its start, at a join or at a mutex.
bool is_between_threads(const Operation& op) { return op.kind == "other" && op.stream == -1 && op.name.empty(); }

/// For each operation, whether it is a copy that can run at the same time as a copy of another GPU.
std::vector<char> overlapping_copies(const std::vector<Operation>& ops) {
  std::vector<char> overlaps(ops.size());
  for (std::size_t first = 0; first < ops.size(); ++first) {
    if (!is_host_copy(ops[first])) continue;
    std::vector<char> waits(ops.size());
    waits[first] = true;
    for (std::size_t i = first + 1; i < ops.size(); ++i) {
      for (const std::size_t earlier : ops[i].after) waits[i] |= waits[earlier];
      if (!waits[i] && ops[i].gpu != ops[first].gpu && is_host_copy(ops[i])) overlaps[first] = overlaps[i] = true;
    }
  }
  return overlaps;
}

}  // namespace

/// The rule `unordered` would fail an answer with no copies, whose kernels use the pinned arrays directly.
std::string copies_overlap(const Case& test, const Run& run) {
  const std::vector<Operation>& ops = run.operations;
  // A hook cannot tell a mutex that only protects a printf from one that makes the threads take turns.
  if (std::any_of(ops.begin(), ops.end(), is_between_threads)) return {};

  const std::vector<char> overlaps = overlapping_copies(ops);
  std::uint64_t bytes = 0;
  const Operation* largest = nullptr;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!is_host_copy(ops[i]) || overlaps[i]) continue;
    bytes += ops[i].bytes;
    if (largest == nullptr || ops[i].bytes > largest->bytes) largest = &ops[i];
  }
  const std::uint64_t elements = bytes / sizeof(unsigned), limit = 1.5 * test.number("n");
  if (elements <= limit) return {};
  return to_string(elements) + " elements are uploaded or downloaded while the other GPU cannot copy; the limit is " +
         to_string(limit) + " (1.5 * n). Look at the " + largest->kind + " at line " + to_string(largest->line);
}
