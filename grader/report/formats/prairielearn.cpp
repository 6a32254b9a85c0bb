#include "grader/report/formats/prairielearn.hpp"

#include <algorithm>

#include "grader/report/formats/json_values.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/report/text/text_diagnostics.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

/// For the output, and again for the tests' messages. JSON's escapes can double each.
constexpr std::size_t kPrairieLearnTextBudget = 200'000;

constexpr const char* kNeedsStaffError =
    "cudalab could not grade this answer, which is not your fault. Ask course staff to grade it.";
constexpr const char* kNothingHandedInError = "No file for the lab was handed in.";

Json prairielearn_tests(const Result& result) {
  std::size_t checks = 0;
  for (const LabResult& lab : result.labs) checks += lab.checks.size();
  Json tests = Json::array();
  for (const LabResult& lab : result.labs) {
    for (const Check& check : lab.checks) {
      tests.push_back({{"name", printable_line(lab.id + ": " + check.title)},
                       {"points", check.score},
                       {"max_points", check.max_score},
                       {"message", shortened(check_details(check, lab.sources), kPrairieLearnTextBudget / checks)}});
    }
  }
  return tests;
}

}  // namespace

std::string prairielearn_report(const Result& result) {
  const Totals totals = totals_of(result);
  const bool nothing = std::all_of(result.labs.begin(), result.labs.end(),
                                   [](const LabResult& lab) { return lab.status == LabStatus::missing; });
  Json value{{"gradable", totals.for_staff == 0 && !nothing},
             {"output", shortened(terminal_report(result, {.columns = 100}), kPrairieLearnTextBudget)}};
  if (totals.for_staff > 0) {
    value["format_errors"] = kNeedsStaffError;
  } else if (nothing) {
    value["format_errors"] = kNothingHandedInError;
  } else {
    const double passed = static_cast<double>(totals.passed) / result.labs.size();
    value["score"] = totals.max_score > 0 ? totals.score / totals.max_score : passed;
    value["message"] = summary_of(result);
    value["tests"] = prairielearn_tests(result);
  }
  return json_document(value);
}

bool is_prairielearn_report(std::string_view text) {
  const Json report = parsed_json(text);
  if (has_only_keys(report, {"gradable", "output", "format_errors"})) {
    return report["format_errors"] == kNeedsStaffError || report["format_errors"] == kNothingHandedInError;
  }
  if (!has_only_keys(report, {"gradable", "output", "score", "message", "tests"})) return false;
  const std::string summary = report["message"].dump();
  return summary.find(" lab passed, ") != std::string::npos || summary.find(" labs passed, ") != std::string::npos;
}

}  // namespace cudalab::report
