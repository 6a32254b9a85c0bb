#pragma once

#include <string>
#include <vector>

#include "grader/course/batch/publishing/gradebook.hpp"
#include "grader/course/batch/store.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

struct Published {
  Gradebook book;
  std::vector<std::string> moved;  ///< Since the last time: "ana, overlap: 7 -> 10".
};

/// Merges the records that there are, applies the overrides, and writes every sheet and page.
Published publish(const lab::Course& course, const Plan& plan, const Store& store);

}  // namespace cudalab::course
