#include "framework/memory/unwritten_read.hpp"

#include <utility>

namespace cudalab::memory {

std::optional<Finding> report_use(UnwrittenRead& read, FindingLocation use) {
  if (std::exchange(read.reported, true)) return std::nullopt;
  // A launch that is still running has not written its finding yet.
  Finding finding = read.finding.value_or(
      Finding{.kind = FindingKind::uninitialized_read,
              .message = "a kernel's result comes from memory that nothing has written, and that result is used",
              .help = "write every element before the kernel reads it"});
  add_new_location(finding, {read.at, "a kernel reads unwritten bytes here"});
  add_new_location(finding, std::move(use));
  return finding;
}

}  // namespace cudalab::memory
