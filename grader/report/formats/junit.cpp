#include "grader/report/formats/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/text_diagnostics.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

struct JunitCase {
  std::string name;
  std::string_view outcome;  ///< "failure", "error" or "skipped"; empty when it passed.
  std::string message, details;
};

std::vector<JunitCase> junit_cases(const LabResult& lab) {
  std::string details = lab_details(lab);
  if (needs_staff(lab.status)) return {{"graded", "error", "course staff must grade this lab by hand", details}};
  if (lab.checks.empty()) {
    return {{"graded", lab.status == LabStatus::pass ? "" : "failure", std::string(status_name(lab.status)), details}};
  }
  std::vector<JunitCase> cases;
  for (const Check& check : lab.checks) {
    JunitCase& entry = cases.emplace_back(JunitCase{check.id, "", check.title, check_details(check, lab.sources)});
    if (check.passed) continue;
    // Viewers show only a failure's own text, so the lab's other details go with the first failure.
    entry.outcome = check.skipped || check.optional ? "skipped" : "failure";
    if (entry.outcome == "failure" && !details.empty()) entry.details += "\n" + std::exchange(details, "");
  }
  return cases;
}

std::string junit_suite(const LabResult& lab) {
  const std::vector<JunitCase> cases = junit_cases(lab);
  const auto count = [&](std::string_view outcome) {
    return std::count_if(cases.begin(), cases.end(), [&](const JunitCase& entry) { return entry.outcome == outcome; });
  };
  const std::string id = markup_escaped(lab.id);
  std::string xml = fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"0\">\n"
      "    <properties>\n"
      "      <property name=\"status\" value=\"{}\"/>\n"
      "      <property name=\"points\" value=\"{}\"/>\n"
      "    </properties>\n",
      id, cases.size(), count("failure"), count("error"), count("skipped"), status_name(lab.status), points(lab));
  for (const JunitCase& entry : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="0")", id, markup_escaped(entry.name));
    xml += entry.outcome.empty()
               ? "/>\n"
               : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", entry.outcome,
                             markup_escaped(entry.message), markup_escaped(entry.details));
  }
  return xml + "  </testsuite>\n";
}

}  // namespace

std::string junit_report(const Result& result) {
  std::string xml(kJunitOpening);
  for (const LabResult& lab : result.labs) xml += junit_suite(lab);
  return xml + "</testsuites>\n";
}

bool is_junit_report(std::string_view text) { return text.ends_with("</testsuites>\n"); }

}  // namespace cudalab::report
