#pragma once

#include <optional>

#include "grader/course/batch/batch_folder.hpp"
#include "grader/course/batch/intake/archive.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

struct BatchRequest {
  std::filesystem::path submissions;
  std::string name_encoding;          ///< Of the names in the class's archive, if it does not record one.
  std::vector<std::string> labs;      ///< All labs when empty.
  std::optional<std::uint64_t> seed;  ///< By default the one that the folder already has, or else a new secret one.
  std::string backend;                ///< "emulator" or "gpu".
  std::filesystem::path profile;
  lab::LimitChanges limits;
  UnpackBudget unpack_budget;
  bool sandbox = true;
  std::string assignment;
  std::filesystem::path worksheet;
  std::string grade_column = "Grade";
};

/// Finds the students, copies their work into the folder, and saves the plan there. The caller holds the folder's lock.
/// Throws Error, before it changes any result, for a faulty lab, a class with no students, a class other than the one
/// that the folder holds, or a mistake in the worksheet or the overrides.
Plan make_plan(const lab::Course& course, const BatchRequest& request, BatchFolder& folder);

}  // namespace cudalab::course
