#pragma once

#include <string>
#include <vector>

#include "framework/support/files.hpp"
#include "grader/course/batch/intake/archive.hpp"
#include "grader/course/batch/intake/roster.hpp"
#include "grader/lab/submission.hpp"

namespace cudalab::course {

/// All that one student handed in, with archives opened. The paths that it gives last as long as it does.
class Intake {
 public:
  Intake(const lab::Course& course, const std::vector<Upload>& uploads, Allowance allowance);

  /// It is ambiguous, and so goes to a person, when there are two different candidates for a file; also when a file is
  /// missing and something that we could not place may be it.
  lab::Submission submission_for(const lab::Lab& lab) const;

 private:
  struct File {
    std::filesystem::path path;
    std::filesystem::path shown;  ///< As the student would know it: "work.zip/src/Overlap.CU".
    std::string stands_for;       ///< The lab's file, in lower case.
  };

  void take(const std::filesystem::path& path, const std::filesystem::path& shown, int archives_around);
  std::vector<const File*> candidates(const lab::Lab& lab, const std::string& name) const;

  const lab::Course& course_;
  Allowance allowance_;
  ScratchFolder unpacked_;
  int archives_opened_ = 0;
  std::vector<File> files_;
  std::vector<std::string> doubts_;
  std::vector<std::string> others_;
};

}  // namespace cudalab::course
