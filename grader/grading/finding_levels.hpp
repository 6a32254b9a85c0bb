#pragma once

#include <filesystem>
#include <vector>

#include "framework/backends/run.hpp"
#include "grader/lab/lab.hpp"

/// What a lab makes of the findings of a run.
namespace cudalab::grading {

/// Whether the finding has a known line, and all its known lines are in these files.
bool lies_wholly_in(const Finding& finding, const std::vector<std::filesystem::path>& files);

/// The finding that says why a run did not return. Null when it returned, or when no finding says why.
const Finding* cause_of_stop(const backends::RunOutcome& outcome);

/// Gives each finding of the run the level that the lab's `findings:` asks for, and removes the ignored ones. It also
/// removes the findings that lie wholly in `course_files`, so that no check sees them, and returns those as warnings.
/// The finding that stopped a run always stays an error, because it is the reason that there is no output.
std::vector<Finding> apply_finding_levels(const lab::Lab& lab, const std::vector<std::filesystem::path>& course_files,
                                          backends::RunOutcome& outcome);

}  // namespace cudalab::grading
