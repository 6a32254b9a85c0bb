#pragma once

#include <string>

#include "grader/course/batch/publishing/gradebook.hpp"

namespace cudalab::course {

/// Points as a cell: empty where there are none yet.
std::string points_cell(std::optional<double> points);

/// The columns student, one for each lab, and total.
std::string grades_csv(const Gradebook& book);

/// For Canvas's gradebook import, with the totals under `assignment`.
std::string canvas_csv(const Gradebook& book, const std::string& assignment);

}  // namespace cudalab::course
