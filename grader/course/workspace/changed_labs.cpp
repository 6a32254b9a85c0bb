#include "grader/course/workspace/changed_labs.hpp"

#include <algorithm>

#include "grader/course/workspace/git_history.hpp"
#include "grader/course/workspace/stubs.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::workspace {

Labs begun_labs(const lab::Course& course, Labs labs) {
  std::erase_if(labs, [&](const lab::Lab* lab) {
    if (!lab->fault.empty()) return false;
    const lab::Submission work = lab::submission_in(*lab);
    return work.state == lab::Submission::State::found && (lab::is_unchanged_stub(work) || is_untouched(course, *lab));
  });
  return labs;
}

std::optional<Labs> labs_changed_since(const lab::Course& course, Labs labs, const std::string& commit) {
  const auto files = files_changed_since(course.folder, commit);
  if (!files) return std::nullopt;
  std::set<std::string> changed;
  for (const std::filesystem::path& file : *files) {
    if (file == lab::kCourseFile) return labs;
    const std::filesystem::path inside = file.lexically_relative("labs");
    const std::string top = *inside.begin();
    if (top == "..") continue;
    if (std::ranges::count(course.labs, top, &lab::Lab::id) == 0) return labs;
    changed.insert(top);
  }
  std::erase_if(labs, [&](const lab::Lab* lab) { return !changed.contains(lab->id); });
  return labs;
}

}  // namespace cudalab::workspace
