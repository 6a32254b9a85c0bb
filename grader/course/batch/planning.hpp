#pragma once

#include <optional>

#include "grader/course/batch/intake/archive.hpp"
#include "grader/course/batch/store.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

struct BatchRequest {
  std::filesystem::path submissions;
  std::vector<std::string> labs;      ///< All when empty.
  std::optional<std::uint64_t> seed;  ///< Else the one that the folder already has, else a new secret one.
  std::string backend;                ///< "emulator" or "gpu".
  std::filesystem::path profile;
  lab::LimitChanges limits;
  Allowance allowance;
  bool sandbox = true;
  std::string assignment;
  std::filesystem::path worksheet;
  std::string grade_column = "Grade";
};

/// Finds the students, copies the files that each lab lets them edit into the store, and saves the plan there.
/// Throws Error, before anything is graded, for a faulty lab, a class with no students, or a faulty worksheet or
/// overrides file.
Plan make_plan(const lab::Course& course, const BatchRequest& request, const Store& store);

}  // namespace cudalab::course
