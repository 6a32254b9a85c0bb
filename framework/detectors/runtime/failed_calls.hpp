#pragma once

#include <optional>
#include <string>

#include "framework/detectors/runtime/call_problem.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::detectors {

/// The facts of a runtime call that returned an error.
struct FailedCall {
  std::string call;    ///< Such as "cudaMemcpy"; "launch" for <<<>>>.
  std::string kernel;  ///< The kernel's name, if the call launches one.
  SourceLine at;
  std::string error;  ///< Such as "cudaErrorInvalidValue".
  FailureReason reason;
  bool in_toolkit = false;
  bool is_inquiry = false;   ///< The call only asks a question, and changes nothing.
  bool after_fault = false;  ///< A kernel has already stopped the device.
};

/// Makes one finding of one failed call. A program usually goes on after a failure, and then uses pointers that are
/// null, reads memory that the call did not write, and leaves memory unfreed. None of those is a mistake of its own.
class FailedCalls {
 public:
  /// Nothing if the failure only repeats an earlier one, or if a library expects and handles it.
  std::optional<Finding> judge(FailedCall failed);
  /// For a copy or memset whose arguments were fine when it was issued, but are not when it runs.
  Finding judge_late(FailureReason reason, const Operation& operation, OpId id);
  /// Whether a finding that arises now is a consequence of a call that has failed.
  bool explains(const Finding& finding) const;

 private:
  bool any_failed_ = false;
  bool write_failed_ = false;
  bool allocation_failed_ = false;
};

}  // namespace cudalab::detectors
