#include <fmt/format.h>

#include "framework/support/text.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/course/workspace/stub_fixes.hpp"
#include "grader/course/workspace/workspace.hpp"
#include "grader/lab/stub.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::cli {
namespace {

void show_stub_fix(const lab::Lab& lab, const workspace::StubFix& fix) {
  const std::string file = fix.file;
  if (fix.outcome == workspace::StubFix::Outcome::applied) {
    say(stdout, fmt::format("{} now has this correction of the stub:", file));
  } else {
    say(stdout,
        fmt::format("{} was not changed, because you have edited the lines that were corrected, or the lines "
                    "next to them. Make this change yourself, if your code needs it. The whole new stub is in {}",
                    file, workspace::shown_path(lab, lab::kStubFolder)));
  }
  print(stdout, report::printable(fix.difference));
  if (!fix.kept_as.empty()) say(stdout, fmt::format("Your earlier version is kept as {}.", fix.kept_as.string()));
}

}  // namespace

int update_stubs(const std::string& id) {
  const lab::Course course = workspace::open_workspace();
  std::vector<std::string> ids;
  if (!id.empty()) ids.push_back(workspace::lab_named(course, id).id);
  bool found_any = false, left_any = false;
  for (const lab::Lab* lab : course.select(ids)) {
    for (const workspace::StubFix& fix : workspace::apply_stub_fixes(course, *lab)) {
      show_stub_fix(*lab, fix);
      found_any = true;
      left_any |= fix.outcome != workspace::StubFix::Outcome::applied;
    }
  }
  if (!found_any) say(stdout, "No stub has a new correction. If your course uses git, run `git pull` first.");
  return left_any ? kExitFailed : kExitPassed;
}

void mention_stub_fixes(const lab::Course& course, const std::vector<const lab::Lab*>& labs) {
  std::vector<std::string> ids;
  for (const lab::Lab* lab : labs) {
    if (workspace::has_stub_fix(course, *lab)) ids.push_back(lab->id);
  }
  if (ids.empty()) return;
  say(stderr,
      fmt::format("cudalab: the course has corrected the stub of {}. Run `cudalab update` to add the correction "
                  "to your file. Your work is kept.",
                  listed(ids)));
}

}  // namespace cudalab::cli
