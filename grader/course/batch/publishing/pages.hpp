#pragma once

#include <map>
#include <string>

#include "grader/course/batch/publishing/gradebook.hpp"

namespace cudalab::course {

/// Scores, the commonest findings, and all that needs a person. It links to feedback/STUDENT/index.html.
std::string class_page(const Gradebook& book);

/// `reports` has the text for each lab that was graded; that lab's own page lies beside this one.
std::string student_page(const GradebookRow& row, const std::map<std::string, std::string>& reports);

}  // namespace cudalab::course
