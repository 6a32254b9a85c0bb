#include "grader/course/workspace/reset.hpp"

#include <fmt/format.h>

#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"
#include "grader/course/workspace/workspace.hpp"

namespace cudalab::cli {
namespace {

void show_reset_file(const workspace::ResetFile& done, const workspace::Stub& stub) {
  const std::string file = done.file;
  if (!done.kept_as.empty()) say(stdout, fmt::format("Your version is kept as {}.", done.kept_as.string()));
  if (done.changed) {
    say(stdout, fmt::format("{} is the stub again ({}).", file, stub.source));
  } else if (stub.is_certain) {
    say(stdout, fmt::format("{} is already the stub ({}).", file, stub.source));
  } else {
    say(stdout,
        fmt::format(
            "{} was not changed. It is the same as the oldest version that cudalab can find ({}). If that "
            "version has your work in it, get the stub again from your course. If not, the file is already the stub.",
            file, stub.source));
  }
}

}  // namespace

int reset(const std::string& id) {
  // Not open_workspace(), which would keep the files as they are now, with the student's work, as the stub.
  const lab::Course course = lab::load_course();
  ProgressLine progress;
  progress.show("looking for the stub");
  workspace::reset_lab(course, workspace::lab_named(course, id),
                       [&](const workspace::ResetFile& done, const workspace::Stub& stub) {
                         progress.clear();
                         show_reset_file(done, stub);
                       });
  return kExitPassed;
}

}  // namespace cudalab::cli
