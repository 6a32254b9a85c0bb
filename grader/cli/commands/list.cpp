#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/progress_store.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/workspace.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::cli {
namespace {

std::string standing(const lab::Lab& lab, const LabProgress& progress) {
  if (!lab.fault.empty()) return "error";
  return progress.status.empty() ? "new" : progress.status;
}

bool edited_since_graded(const lab::Lab& lab, const LabProgress& progress) {
  return !progress.status.empty() && progress.digest != digest_of_work(lab);
}

std::string list_json(const lab::Course& course, ProgressStore& store) {
  auto labs = nlohmann::ordered_json::array();
  for (const lab::Lab& lab : course.labs) {
    const LabProgress& progress = store.of(lab);
    labs.push_back({{"id", report::printable(lab.id)},
                    {"title", report::printable(lab.title)},
                    {"status", standing(lab, progress)},
                    {"score", progress.score},
                    {"max_score", progress.status.empty() ? lab.max_score() : progress.max_score},
                    {"edited", edited_since_graded(lab, progress)}});
  }
  return nlohmann::ordered_json{{"schema", 1}, {"labs", labs}}.dump(2) + "\n";
}

void show_lab_row(report::Page& page, const lab::Lab& lab, const LabProgress& progress, std::size_t id_end) {
  using report::Tone;
  const std::string status = standing(lab, progress);
  const Tone tone = status == "pass"   ? Tone::good
                    : status == "fail" ? Tone::bad
                    : status == "new"  ? Tone::faint
                                       : Tone::caution;
  page.pad_to(2).add(lab.id).pad_to(id_end).add(status, tone);
  if (status == "pass" || status == "fail") page.add(" " + report::points(progress.score, progress.max_score));
  page.add(edited_since_graded(lab, progress) ? "* " : " ").pad_to(id_end + 13);
  page.paragraph(lab.fault.empty() ? lab.title : lab.fault, id_end + 13);
}

}  // namespace

int list_labs(const lab::Course& course, const std::filesystem::path& json, bool next_step) {
  ProgressStore store(course);
  const lab::Lab* current = store.current();
  std::size_t widest = 0, passed = 0;
  bool edited = false;
  for (const lab::Lab& lab : course.labs) {
    widest = std::max(widest, report::width_of(lab.id));
    passed += store.of(lab).passed() ? 1 : 0;
    edited = edited || edited_since_graded(lab, store.of(lab));
  }
  report::Page page(style_for(stdout));
  for (const lab::Lab& lab : course.labs) {
    show_lab_row(page.add(&lab == current ? ">" : "", report::Tone::strong), lab, store.of(lab), widest + 4);
  }
  page.gap().paragraph(fmt::format("{} of {} passed{}", passed, counted(course.labs.size(), "lab"),
                                   edited ? " (* edited since it was graded)" : ""),
                       0);
  if (current != nullptr && next_step) {
    page.add("next", report::Tone::good).add(": ");
    page.paragraph(fmt::format("read {}, then run `cudalab watch`", shown_path(*current, "README.md")), 6);
  }
  print(stdout, page.text());
  if (!json.empty()) write_file(json, list_json(course, store));
  return kExitPassed;
}

}  // namespace cudalab::cli
