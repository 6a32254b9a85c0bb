#include "framework/trace/finding.hpp"

#include <algorithm>
#include <set>

namespace cudalab {
namespace {

std::set<SourceLine> lines_of(const Finding& finding) {
  std::set<SourceLine> lines;
  for (const FindingLocation& location : finding.locations) lines.insert(location.at);
  return lines;
}

}  // namespace

Severity severity_of(const Finding& finding) { return finding.severity.value_or(default_severity(finding.kind)); }

void add_finding(std::vector<Finding>& findings, Finding finding) {
  const std::set<SourceLine> lines = lines_of(finding);
  const bool known = std::any_of(findings.begin(), findings.end(), [&](const Finding& earlier) {
    return earlier.kind == finding.kind && lines_of(earlier) == lines &&
           (!lines.empty() || earlier.message == finding.message);
  });
  if (!known) findings.push_back(std::move(finding));
}

void add_new_location(Finding& finding, FindingLocation location) {
  const bool listed = std::any_of(finding.locations.begin(), finding.locations.end(),
                                  [&](const FindingLocation& other) { return other.at == location.at; });
  if (location.at.known() && !listed) finding.locations.push_back(std::move(location));
}

void add_location(Finding& finding, const SourceLine& at, std::string note) {
  if (at.known()) finding.locations.push_back({at, std::move(note)});
}

std::vector<FindingLocation> located(const SourceLine& at, std::string note) {
  if (!at.known()) return {};
  return {{at, std::move(note)}};
}

bool has_severity(std::span<const Finding> findings, Severity severity) {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Finding& finding) { return severity_of(finding) == severity; });
}

}  // namespace cudalab
