#include "framework/detectors/kernel/messages/fault_wording.hpp"

namespace cudalab::detectors {

Finding explain_absent_lane(const ptx::Fault& fault, const DiagnosticContext& context) {
  return fault_finding(
      fault, context,
      {.kind = FindingKind::undefined_shuffle,
       .problem = "a result depends on a shuffle that reads from a lane that does not take part in it",
       .action = "reads from a lane that has returned, is not in the mask, or does not exist in this block",
       .help = "let all 32 lanes call the shuffle, with the mask `0xffffffff`. Give each lane that has no element a "
               "value that cannot change the result: 0 for a sum, the largest value (such as `INT_MAX`) for a minimum, "
               "and the smallest value for a maximum"});
}

}  // namespace cudalab::detectors
