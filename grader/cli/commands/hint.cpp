#include <fmt/format.h>

#include <optional>

#include "framework/support/error.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/course/workspace/hints.hpp"
#include "grader/course/workspace/workspace.hpp"

namespace cudalab::cli {
namespace {

void show_seen_hints(report::Page& page, const lab::Lab& lab, const workspace::LabProgress& progress) {
  for (const std::size_t i : progress.hints_seen) {
    if (i < lab.hints.size()) page.add("  - ").paragraph(lab.hints[i].text, 4);
  }
}

}  // namespace

int give_hint(const lab::Course& course, const std::string& id, Hints which) {
  workspace::ProgressStore store(course);
  const lab::Lab* lab = id.empty() ? store.current() : &workspace::lab_named(course, id);
  if (lab == nullptr) {
    say(stdout, "Every lab has passed. `cudalab hint LAB` still gives a lab's hints.");
    return kExitPassed;
  }
  if (!lab->fault.empty()) throw Error(lab->fault);
  const workspace::LabProgress& progress = store.of(*lab);
  const std::optional<std::size_t> next = workspace::next_hint(*lab, progress);
  report::Page page(style_for(stdout));
  if (!progress.failure.empty())
    page.paragraph(fmt::format("Last time, {}.", progress.failure), 0, report::Tone::faint);
  if (lab->hints.empty()) {
    page.paragraph(fmt::format("{} has no hints; see {}.", lab->id, workspace::shown_path(*lab, "README.md")), 0);
  } else if (which == Hints::seen_so_far || !next) {
    page.paragraph(
        fmt::format("{}: you have seen {} of {} hints", lab->id, progress.hints_seen.size(), lab->hints.size()), 0,
        report::Tone::strong);
    show_seen_hints(page, *lab, progress);
  } else {
    store.note_hint_seen(*lab, *next);
    page.paragraph(fmt::format("{}: hint {} of {}", lab->id, store.of(*lab).hints_seen.size(), lab->hints.size()), 0,
                   report::Tone::strong);
    page.paragraph(lab->hints[*next].text, 2);
  }
  print(stdout, page.text());
  store.save();
  return kExitPassed;
}

}  // namespace cudalab::cli
