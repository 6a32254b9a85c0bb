#pragma once

#include <map>
#include <string>

#include "grader/course/batch/store.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

/// Points that a person gave in place of ours.
struct Override {
  double points = 0;
  std::string reason;
};

/// By the student's key and the lab's id.
using Overrides = std::map<std::pair<std::string, std::string>, Override>;

std::string empty_overrides();

/// Throws Error, with the line, for an unknown student or lab, a repeated row, too many points or cells, or no points
/// or no reason.
Overrides read_overrides(const std::filesystem::path& file, const lab::Course& course, const Plan& plan);

}  // namespace cudalab::course
