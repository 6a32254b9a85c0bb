#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "framework/trace/buffer.hpp"
#include "framework/trace/finding.hpp"

/// The reasons why a runtime call fails, and the words for each. The emulator names a reason and gives its details;
/// the rows are in the *_problems.hpp files beside this one.
namespace cudalab::detectors {

struct CallProblem {
  /// Both are format strings over the same details. The message continues "cudaFree fails with cudaErrorX: ".
  std::string_view message;
  std::string_view help;
  std::string_view other_line;  ///< The note at a second line that takes part, such as "destroyed here".
  FindingKind kind = FindingKind::api_error;
  /// It is what a program meets when it goes on after an earlier call failed, such as a pointer that is still null.
  bool follows_failure = false;
};

/// A problem with its details filled in. The finding has no line of the call yet.
struct FailureReason {
  const CallProblem* problem = nullptr;
  Finding finding;
};

template <const CallProblem& Problem, class... Details>
FailureReason reason_for(const Details&... details) {
  return {&Problem,
          {.kind = Problem.kind,
           .message = fmt::format(Problem.message, details...),
           .help = fmt::format(Problem.help, details...)}};
}

/// Adds the lines where the buffer was freed and allocated.
void add_history(Finding& finding, const Buffer& buffer);

}  // namespace cudalab::detectors
