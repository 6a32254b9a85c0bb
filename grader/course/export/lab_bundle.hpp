#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grader/course/export/bundle.hpp"
#include "grader/lab/course.hpp"

namespace cudalab::course {

enum class HiddenCases : std::uint8_t { kept, left_out };

struct LabExportOptions {
  HiddenCases hidden = HiddenCases::left_out;
  /// Where the last export to the same folder put the course. It does not have to exist.
  std::filesystem::path earlier_export;
  /// The instructor has confirmed that the stubs are meant to give more of the answer than they did before.
  bool accept_stubs = false;
};

struct LabBundle {
  Bundle files;                    ///< By their paths in the course: labs/ID/..., and the headers that labs share.
  std::vector<std::string> notes;  ///< For the instructor.
};

/// The files of a lab that grading or the README needs, with the model answer's stored run in place of its solutions.
/// They have passed check_export. Throws Error for a faulty lab, or one that must not be exported.
LabBundle bundle_lab(const lab::Course& course, const lab::Lab& lab, const LabExportOptions& options);

}  // namespace cudalab::course
