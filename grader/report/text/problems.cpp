#include "grader/report/text/problems.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/report/abridged.hpp"
#include "grader/report/text/challenge.hpp"
#include "grader/report/text/text_diagnostics.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

bool is_a_race(const Finding& finding) { return is_race(finding.kind); }

bool can_follow_from_a_race(const Finding& finding) {
  using enum FindingKind;
  const FindingKind kind = finding.kind;
  return kind == uninitialized_read || kind == host_crash || kind == timeout;
}

/// Most warnings are about speed or tidiness. These can be the reason why the output is wrong.
bool can_spoil_output(const Finding& finding) {
  using enum FindingKind;
  const FindingKind kind = finding.kind;
  return kind == memset_value || kind == copy_direction || kind == undefined_shuffle || kind == unrecorded_event;
}

/// In a lab with parts, the id is "PART/output".
bool is_built_in(const Check& check, std::string_view id) { return check.id.substr(check.id.rfind('/') + 1) == id; }

bool has_failed(const Check& check) { return !check.passed && !check.skipped; }

/// Findings are in the order in which they were found. A race is found late, at its second access or after the run, so
/// it is moved in front of what it may have caused.
std::vector<Finding> causes_of_failure(const LabResult& lab) {
  const bool has_wrong_output = std::ranges::any_of(
      lab.checks, [](const Check& check) { return is_built_in(check, "output") && has_failed(check); });
  std::vector<Finding> causes = lab.findings;
  std::erase_if(causes, [&](const Finding& finding) {
    return severity_of(finding) == Severity::warning && !(has_wrong_output && can_spoil_output(finding));
  });
  std::stable_partition(std::ranges::find_if(causes, can_follow_from_a_race), causes.end(), is_a_race);
  return causes;
}

/// Each removes the least useful thing that is left, and says whether there was one.
bool shorten(Finding& finding) {
  // The last note names the case, which the student needs in order to repeat the mistake.
  if (finding.notes.size() > 1) {
    finding.notes.erase(finding.notes.end() - 2);
  } else if (finding.locations.size() > (is_a_race(finding) ? 2U : 1U)) {
    finding.locations.pop_back();
  } else {
    return false;
  }
  return true;
}

bool shorten(Check& check) {
  if (check.lines.size() > 1) {
    check.lines.pop_back();
  } else if (!check.trail.command.empty()) {
    check.trail.command.clear();
  } else if (check.trail.steps.size() > 1) {
    check.trail.steps.pop_back();
  } else {
    return false;
  }
  return true;
}

class ProblemWriter {
 public:
  ProblemWriter(const LabResult& lab, const TerminalStyle& style, std::size_t rows)
      : lab_(lab), style_(style), rows_(rows) {}

  std::vector<std::string> all() const {
    if (!lab_.compilation.succeeded) return compiler_errors();
    std::vector<std::string> problems;
    if (lab_.status != LabStatus::fail) problems.push_back(Page(style_).paragraph(problem_text(lab_), 0).text());
    for (const Finding& finding : causes_of_failure(lab_)) problems.push_back(fitted(finding));
    if (needs_staff(lab_.status)) return problems;
    // That check only repeats the first error, unless the error is on a hidden case and so is not among the findings.
    const bool has_errors = has_severity(lab_.findings, Severity::error);
    for (const bool optional : {false, true}) {
      for (const Check& check : lab_.checks) {
        if (!has_failed(check) || check.optional != optional || (has_errors && is_built_in(check, "findings")))
          continue;
        problems.push_back(fitted(abridged(check)));
      }
    }
    if (problems.empty()) problems.push_back(unjudged_checks());
    return problems;
  }

 private:
  std::vector<std::string> compiler_errors() const {
    const Compilation shown = abridged(lab_.compilation);
    std::vector<std::string> problems;
    for (const compile::Diagnostic& error : lab_.compilation.diagnostics) {
      if (!error.is_error) continue;
      Page page(style_);
      page.add("compiler error", Tone::bad).add(": ").paragraph(error.message, 4, Tone::strong);
      show_location(page, {.at = error.at}, lab_.sources, 2);
      if (problems.empty()) {
        for (const std::string& note : shown.notes)
          page.add("  ").add("note", Tone::strong).add(": ").paragraph(note, 8);
      }
      problems.push_back(page.text());
    }
    if (!problems.empty()) return problems;
    Page page(style_);  // The linker's errors have no line.
    page.paragraph("the code does not compile", 0, Tone::bad);
    show_compilation(page, lab_.compilation);
    return {page.text()};
  }

  std::string unjudged_checks() const {
    Page page(style_);
    page.paragraph(problem_text(lab_), 0);
    for (const Check& check : lab_.checks) {
      if (!check.passed) page.paragraph(check.title + ": " + check.message, 0);
    }
    return page.text();
  }

  void show(Page& page, const Finding& finding) const { show_findings(page, std::span(&finding, 1), lab_.sources); }

  void show(Page& page, const Check& check) const {
    page.add("failed check", Tone::bad).add(": ");
    page.paragraph(check.title + (check.optional ? " (optional)" : ""), 4, Tone::strong);
    show_check_details(page, check, lab_.sources, 2);
  }

  /// What the code printed follows the problem, and may need scrolling.
  template <class Problem>
  std::string fitted(Problem problem) const {
    for (;;) {
      Page page(style_);
      show(page, problem);
      if (screen_rows(page.text(), style_.columns).size() > rows_ && shorten(problem)) continue;
      show_printed(page, lab_);
      return page.text();
    }
  }

  const LabResult& lab_;
  const TerminalStyle& style_;
  std::size_t rows_;
};

}  // namespace

std::vector<std::string> problems_of(const LabResult& lab, const TerminalStyle& style, std::size_t rows) {
  return lab.status == LabStatus::pass ? std::vector<std::string>() : ProblemWriter(lab, style, rows).all();
}

std::string success_text(const LabResult& lab, const TerminalStyle& style) {
  Page page(style);
  for (const Timing& timing : lab.timing) {
    if (!timing.student_trace) continue;
    page.add("time", Tone::strong).add(": ").paragraph(time_beside_solution(timing) + ", case " + timing.case_name, 6);
  }
  show_challenge(page, lab);
  std::vector<std::string> others;
  if (!lab.findings.empty()) others.push_back(counted(lab.findings.size(), "warning"));
  if (const auto failed = std::ranges::count_if(lab.checks, has_failed); failed > 0) {
    others.push_back(counted(failed, "optional check") + " that you can still pass");
  }
  if (!others.empty()) page.gap().paragraph(fmt::format("The full report has {}.", listed(others)), 0, Tone::caution);
  return page.text();
}

}  // namespace cudalab::report
