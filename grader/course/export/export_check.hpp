#pragma once

#include "grader/course/export/lab_bundle.hpp"

namespace cudalab::course {

/// Writes the bundle to a scratch folder, and grades it there. Throws Error, saying what to do, if
///  - the stub passes, or cannot be graded;
///  - the stub gives more of the answer than the one that was last exported, or else last committed to git;
///  - the model answer fails, in the course or in the bundle;
///  - any file holds a solution, also as a comment or under another name.
/// If the stub already passes checks that are worth points, a note in the bundle says so.
void check_export(const lab::Course& course, const lab::Lab& lab, const LabExportOptions& options, LabBundle& bundle);

}  // namespace cudalab::course
