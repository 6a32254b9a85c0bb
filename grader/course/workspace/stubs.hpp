#pragma once

#include <map>
#include <string>

#include "grader/lab/course.hpp"

namespace cudalab::workspace {

/// A lab's files as they were handed out.
struct Stub {
  std::map<std::string, std::string> texts;  ///< By the file's name.
  std::string source;                        ///< Such as "the course's own copy" or "commit 1a2b3c4".
  /// False when this is only the oldest version that is known. The student may have worked on it before then.
  bool is_certain = false;
};

/// Throws Error when no version can be trusted to be the stub. It may grade some versions, which takes seconds.
Stub find_stub(const lab::Course& course, const lab::Lab& lab);

/// Whether the lab's files have the same code as a version that may be the stub. It grades nothing, so it is quick, but
/// it can mistake the student's oldest known work for the stub.
bool seems_untouched(const lab::Course& course, const lab::Lab& lab);

/// The same question, but work that earns points is never taken for the stub. It may grade, as find_stub does.
bool is_untouched(const lab::Course& course, const lab::Lab& lab);

/// Copies into .cudalab/stubs/ each lab file that has no copy there, in .stub/ or in git.
void keep_first_seen_stubs(const lab::Course& course);

}  // namespace cudalab::workspace
