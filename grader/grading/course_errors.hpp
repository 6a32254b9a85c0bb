#pragma once

#include <vector>

#include "grader/grading/machine.hpp"
#include "grader/grading/model_answer.hpp"
#include "grader/lab/code/lab_code.hpp"

/// Mistakes of the course that would otherwise give a student a zero. Each function throws Error when it finds one, so
/// that the lab gets the status `error`. Where a failure could be the student's or the course's, the course's own
/// answers are tried in the same way: if they fail too, the student is not to blame.
namespace cudalab::grading {

/// For a build that failed: refuses a provided file, or a shared header, that does not compile or link.
void refuse_broken_course_files(const lab::Submission& submission, const compile::Build& failed,
                                const Machine& machine);

/// Whether a run that failed may have done so with any answer: it reached a limit, had an error inside a provided file,
/// or missed the tolerance only narrowly. On a GPU that holds for every failure, because the case may be too large for
/// the card.
bool may_be_the_courses_failure(const lab::Lab& lab, const lab::CaseData& data, const backends::RunOutcome& outcome);

/// Refuses a case that the model answer cannot run either. Does nothing in a course with no model answer.
void refuse_impossible_case(const lab::Lab& lab, const lab::LabCode& code, const lab::CaseData& data,
                            const Machine& machine, compile::Target target);

/// For a lab that gives points for speed: refuses one that has no time of the model answer to compare with.
void refuse_missing_model_time(const lab::Lab& lab, const std::optional<ModelRun>& model);

/// Refuses a tolerance so wide that an output of zeros would pass on all `cases`.
void refuse_lax_tolerance(const lab::Lab& lab, const std::vector<lab::CaseData>& cases);

/// Refuses a check whose `when` none of `cases` meets.
void refuse_untested_checks(const lab::Lab& lab, const std::vector<lab::CaseData>& cases);

}  // namespace cudalab::grading
