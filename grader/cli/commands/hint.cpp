#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "framework/support/error.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/progress_store.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/workspace.hpp"

namespace cudalab::cli {
namespace {

/// The first unseen hint for what failed, else the next general one, else any that is left.
std::optional<std::size_t> next_hint(const lab::Lab& lab, const LabProgress& progress) {
  const auto rank = [&](const lab::Hint& hint) -> std::size_t {
    const std::vector<std::string>& failed = progress.topics;
    const auto topic = std::find_first_of(failed.begin(), failed.end(), hint.topics.begin(), hint.topics.end());
    return topic - failed.begin() + (topic == failed.end() && !hint.topics.empty() ? 1 : 0);
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < lab.hints.size(); ++i) {
    if (!progress.hints_seen.contains(i) && (!best || rank(lab.hints[i]) < rank(lab.hints[*best]))) best = i;
  }
  return best;
}

void show_seen_hints(report::Page& page, const lab::Lab& lab, const LabProgress& progress) {
  for (const std::size_t i : progress.hints_seen) {
    if (i < lab.hints.size()) page.add("  - ").paragraph(lab.hints[i].text, 4);
  }
}

}  // namespace

int give_hint(const lab::Course& course, const std::string& id, bool seen) {
  ProgressStore store(course);
  const lab::Lab* lab = id.empty() ? store.current() : &course.lab(id);
  if (lab == nullptr) {
    say(stdout, "Every lab has passed. `cudalab hint LAB` still gives a lab's hints.");
    return kExitPassed;
  }
  if (!lab->fault.empty()) throw Error(lab->fault);
  LabProgress& progress = store.of(*lab);
  const std::optional<std::size_t> next = next_hint(*lab, progress);
  report::Page page(style_for(stdout));
  if (!progress.failure.empty())
    page.paragraph(fmt::format("Last time, {}.", progress.failure), 0, report::Tone::faint);
  if (lab->hints.empty()) {
    page.paragraph(fmt::format("{} has no hints; see {}.", lab->id, shown_path(*lab, "README.md")), 0);
  } else if (seen || !next) {
    page.paragraph(
        fmt::format("{}: you have seen {} of {} hints", lab->id, progress.hints_seen.size(), lab->hints.size()), 0,
        report::Tone::strong);
    show_seen_hints(page, *lab, progress);
  } else {
    progress.hints_seen.insert(*next);
    page.paragraph(fmt::format("{}: hint {} of {}", lab->id, progress.hints_seen.size(), lab->hints.size()), 0,
                   report::Tone::strong);
    page.paragraph(lab->hints[*next].text, 2);
  }
  print(stdout, page.text());
  store.save();
  return kExitPassed;
}

}  // namespace cudalab::cli
