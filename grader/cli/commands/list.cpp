#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/course/workspace/overview.hpp"
#include "grader/course/workspace/workspace.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::cli {
namespace {

using workspace::LabOverview;

void show_lab_row(report::Page& page, const LabOverview& row, std::size_t id_end) {
  using report::Tone;
  const Tone tone = row.status == "pass"   ? Tone::good
                    : row.status == "fail" ? Tone::bad
                    : row.status == "new"  ? Tone::faint
                                           : Tone::caution;
  page.add(row.is_current ? ">" : "", Tone::strong).pad_to(2).add(row.lab->id).pad_to(id_end).add(row.status, tone);
  if (row.status == "pass" || row.status == "fail") page.add(" " + report::points(row.score, row.max_score));
  page.add(row.edited ? "* " : " ").pad_to(id_end + 13);
  page.paragraph(row.lab->fault.empty() ? row.lab->title : row.lab->fault, id_end + 13);
}

report::Page lab_table(const std::vector<LabOverview>& overview) {
  std::size_t widest = 0;
  for (const LabOverview& row : overview) widest = std::max(widest, report::width_of(row.lab->id));
  report::Page page(style_for(stdout));
  for (const LabOverview& row : overview) show_lab_row(page, row, widest + 4);
  page.gap().paragraph(
      fmt::format("{} of {} passed{}", std::ranges::count(overview, "pass", &LabOverview::status),
                  counted(overview.size(), "lab"),
                  std::ranges::any_of(overview, &LabOverview::edited) ? " (* edited since it was graded)" : ""),
      0);
  return page;
}

}  // namespace

void show_lab_table(const lab::Course& course) { print(stdout, lab_table(workspace::overview_of(course)).text()); }

int list_labs(const std::optional<std::filesystem::path>& json) {
  std::optional<OutputFile> file;
  if (json) file.emplace("--json", *json, report::is_own_report);
  const lab::Course course = workspace::open_workspace();
  const std::vector<LabOverview> overview = workspace::overview_of(course);
  report::Page page = lab_table(overview);
  if (const auto current = std::ranges::find_if(overview, &LabOverview::is_current); current != overview.end()) {
    page.add("next", report::Tone::good).add(": ");
    page.paragraph(fmt::format("read {}, then run `cudalab watch`", workspace::shown_path(*current->lab, "README.md")),
                   6);
  }
  print(stdout, page.text());
  if (file) file->write(workspace::overview_json(overview));
  return kExitPassed;
}

}  // namespace cudalab::cli
