#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grader/lab/submission.hpp"

namespace cudalab::course {

/// Code that comes with a lab, and the verdict that its author expects for it.
struct Answer {
  enum class Role : std::uint8_t { stub, correct, wrong };

  Role role = Role::correct;
  std::filesystem::path path;  ///< Its file, or its folder.
  lab::Submission submission;
  std::vector<std::string> fails;  ///< Of a wrong answer: the checks and finding kinds on its `// fails:` line.
};

/// The stub, the model answer, the other correct answers, then the wrong ones. A .cu file stands for the lab's first
/// file, and a folder holds any of them; the rest are the model answer's.
std::vector<Answer> answers_of(const lab::Lab& lab);

}  // namespace cudalab::course
