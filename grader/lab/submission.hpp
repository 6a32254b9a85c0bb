#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grader/lab/course.hpp"

namespace cudalab::lab {

/// What a student handed in for one lab.
struct Submission {
  enum class State : std::uint8_t { found, missing, ambiguous };

  const Lab* lab = nullptr;
  State state = State::found;
  std::vector<std::filesystem::path> files;  ///< When found: one for each of the lab's `files`, in order.
  std::string problem;                       ///< Otherwise: which file is missing, or which files could be meant.
};

/// The lab's files as they lie in `folder`, by default the lab's own.
Submission submission_in(const Lab& lab, const std::filesystem::path& folder = {});

/// The files in solutions/ID/. Nothing in a course that does not have them.
std::optional<Submission> model_answer_of(const Lab& lab);

/// Canvas turns a second upload of mine.h into mine-1.h, and a browser turns it into "mine (1).h". This gives mine.h.
std::string without_upload_number(const std::string& name);

/// The name of the course's file that a handed-in `name` stands for, in lower case, or nothing. Upload numbers do not
/// count.
std::string file_meant(const Course& course, const std::string& name);

bool same_contents(const std::filesystem::path& a, const std::filesystem::path& b);

/// What `grade [ID...] [--submission PATH]` grades. An empty `path` stands for the course's own labs/. A folder is
/// searched at any depth, ignoring letter case, links, hidden folders, __MACOSX and folders named `wrong`. A single
/// file with no id belongs to the lab that its name or one of its folders gives. Throws Error for an unknown id, a path
/// that does not exist, or a file whose lab is unclear.
std::vector<Submission> find_submissions(const Course& course, const std::vector<std::string>& ids,
                                         const std::filesystem::path& path);

}  // namespace cudalab::lab
