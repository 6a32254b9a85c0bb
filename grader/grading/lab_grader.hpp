#pragma once

#include <functional>
#include <string>

#include "grader/grading/machine.hpp"

namespace cudalab::grading {

using StepListener = std::function<void(const std::string& step)>;

/// Grades a submission whose files were found, for a lab whose lab.yaml could be read. Throws Error for a mistake of
/// the course.
LabResult grade_submission(const lab::Submission& submission, const Machine& machine, const StepListener& on_step);

}  // namespace cudalab::grading
