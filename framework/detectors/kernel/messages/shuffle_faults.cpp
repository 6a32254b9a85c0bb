#include <fmt/format.h>

#include "framework/detectors/kernel/messages/fault_wording.hpp"

namespace cudalab::detectors {

Finding explain_absent_lane(const ptx::Fault& fault, const DiagnosticContext& context) {
  constexpr std::string_view kNeutralValue =
      "Give each lane that has no element a value that cannot change the result: 0 for a sum, the largest value (such "
      "as `INT_MAX`) for a minimum, and the smallest value for a maximum";
  std::string reason = fmt::format("is not in the mask {:#010x}", fault.mask);
  std::string help = fmt::format(
      "let all 32 lanes of the warp call the shuffle, with the mask `0xffffffff`. A smaller mask does not stop a lane "
      "from reading the others. {}",
      kNeutralValue);
  if (fault.absence == ptx::Absence::exited) {
    reason = "has already returned or has skipped the shuffle";
    help = fmt::format("let all 32 lanes of the warp reach the shuffle: none may return early or skip it. {}",
                       kNeutralValue);
  } else if (fault.absence == ptx::Absence::beyond_block) {
    reason = fmt::format("does not exist in a block of {} threads", context.block.volume());
    help = fmt::format("launch blocks whose number of threads is a multiple of 32. {}", kNeutralValue);
  }
  Finding finding =
      fault_finding(fault, context,
                    {.kind = FindingKind::undefined_shuffle,
                     .problem = "a result depends on a shuffle that reads from a lane that does not take part in it",
                     .action = fmt::format("reads from lane {}, which {}", fault.source_lane, reason),
                     .help = std::move(help)});
  for (const SourceLine& caller : context.callers_of(fault.site)) {
    add_new_location(finding, {caller, "the function with the shuffle is called here"});
  }
  return finding;
}

}  // namespace cudalab::detectors
