#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/backends/run.hpp"
#include "grader/lab/code/lab_code.hpp"

namespace cudalab::grading {

/// The wrong elements that a message shows, one on each line after its first.
struct ShownElements {
  std::size_t array = 0;  ///< The output's index among the case's arrays.
  std::vector<std::size_t> indices;
};

struct WrongOutput {
  std::string message;  ///< The pattern of the wrong elements on the first line, and then the first few of them.
  ShownElements shown;
};

/// Which `in` array a run that returned has changed, and where.
std::optional<std::string> changed_input(const lab::CaseData& data, const backends::RunOutcome& outcome);

/// How the output of a run that returned differs from the reference's.
std::optional<WrongOutput> wrong_output(const lab::Lab& lab, const lab::CaseData& data,
                                        const backends::RunOutcome& outcome);

/// The message of a WrongOutput, with the inputs that each shown element is computed from. Finding those takes several
/// runs of the reference, so it is done only for a message that a report shows.
std::string with_related_inputs(const std::string& message, const ShownElements& shown, const lab::LabCode& code,
                                const lab::CaseData& data);

}  // namespace cudalab::grading
