#pragma once

#include <optional>
#include <string>

#include "framework/backends/run.hpp"
#include "grader/lab/case_data.hpp"

namespace cudalab::grading {

/// Which `in` array a run that returned has changed, and where.
std::optional<std::string> changed_input(const lab::CaseData& data, const backends::RunOutcome& outcome);

/// How the output of a run that returned departs from the reference's: the pattern on the first line, then the first
/// differences with their inputs.
std::optional<std::string> wrong_output(const lab::Lab& lab, const lab::CaseData& data,
                                        const backends::RunOutcome& outcome);

}  // namespace cudalab::grading
