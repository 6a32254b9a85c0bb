#pragma once

#include <functional>
#include <vector>

#include "grader/course/batch/batch_folder.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

/// Grades these tasks on all cores, and saves each one's page and record as soon as it ends. `on_done` is called from
/// any thread, one call at a time.
void grade_tasks(const lab::Course& course, const Plan& plan, BatchFolder& folder,
                 const std::vector<std::size_t>& tasks, const std::function<void(const GradeRecord&)>& on_done);

}  // namespace cudalab::course
