#include "grader/grading/finding_levels.hpp"

#include <algorithm>

namespace cudalab::grading {

bool lies_wholly_in(const Finding& finding, const std::vector<std::filesystem::path>& files) {
  bool has_line = false;
  for (const FindingLocation& location : finding.locations) {
    if (!location.at.known()) continue;
    if (std::ranges::count(files, std::filesystem::path(location.at.file).lexically_normal()) == 0) return false;
    has_line = true;
  }
  return has_line;
}

const Finding* cause_of_stop(const backends::RunOutcome& outcome) {
  if (outcome.ending != backends::Ending::stopped) return nullptr;
  const std::vector<Finding>& findings = outcome.trace.findings;
  // Races between operations are found after the run, so they can stand after the finding that stopped it.
  const auto last = std::find_if(findings.rbegin(), findings.rend(), [](const Finding& finding) {
    return severity_of(finding) == Severity::error && !is_race(finding.kind);
  });
  return last == findings.rend() ? nullptr : &*last;
}

std::vector<Finding> apply_finding_levels(const lab::Lab& lab, const std::vector<std::filesystem::path>& course_files,
                                          backends::RunOutcome& outcome) {
  const Finding* const stop = cause_of_stop(outcome);
  std::vector<Finding> counted, free_of_cost;
  for (Finding& finding : outcome.trace.findings) {
    if (&finding == stop || severity_of(finding) == Severity::unsupported) {
      counted.push_back(std::move(finding));
      continue;
    }
    if (const auto level = lab.finding_levels.find(finding.kind); level != lab.finding_levels.end()) {
      if (level->second == lab::FindingLevel::ignored) continue;
      finding.severity = level->second == lab::FindingLevel::error ? Severity::error : Severity::warning;
    }
    if (lies_wholly_in(finding, course_files)) {
      finding.severity = Severity::warning;
      finding.notes.emplace_back("this is in code that the lab provides, so it costs you no points");
      free_of_cost.push_back(std::move(finding));
    } else {
      counted.push_back(std::move(finding));
    }
  }
  outcome.trace.findings = std::move(counted);
  return free_of_cost;
}

}  // namespace cudalab::grading
