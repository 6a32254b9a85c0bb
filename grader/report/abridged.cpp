#include "grader/report/abridged.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "framework/support/text.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::report {
namespace {

constexpr std::size_t kMostFindingsOfKind = 10, kMostFindings = 40;
constexpr std::size_t kMostLocations = 8, kMostNotes = 8;
constexpr std::size_t kMostMessageLines = 40, kMostCompilerLines = 150, kMostDiagnostics = 20;
constexpr std::size_t kLongestLine = 1000;

Finding abridged_finding(Finding finding) {
  finding.message = abridged_text(finding.message, kMostMessageLines);
  if (const std::size_t notes = finding.notes.size(); notes > kMostNotes) {
    finding.notes.resize(kMostNotes);
    finding.notes.push_back(left_out_note(notes - kMostNotes, "note"));
  }
  // The last location stays, because for a kernel it is the launch.
  if (std::vector<FindingLocation>& locations = finding.locations; locations.size() > kMostLocations) {
    finding.notes.push_back(left_out_note(locations.size() - kMostLocations, "source line"));
    locations.erase(locations.begin() + kMostLocations - 1, locations.end() - 1);
  }
  return finding;
}

}  // namespace

std::string left_out_note(std::size_t count, std::string_view noun) {
  return fmt::format("{} {} not shown here; --json writes all of them", counted(count, "more " + std::string(noun)),
                     count == 1 ? "is" : "are");
}

std::string abridged_text(std::string_view text, std::size_t most_lines) {
  const std::vector<std::string_view> lines = lines_of(text);
  std::string shown;
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) {
    std::string_view line = lines[i].substr(0, 2 * kLongestLine);
    if (line.ends_with('\r')) line.remove_suffix(1);
    shown += shortened(printable(line), kLongestLine) + '\n';
  }
  if (lines.size() > most_lines) shown += fmt::format("[{}]\n", left_out_note(lines.size() - most_lines, "line"));
  if (!text.empty() && !text.ends_with('\n')) shown.pop_back();
  return shown;
}

AbridgedFindings abridged(std::span<const Finding> findings) {
  struct Tally {
    std::size_t shown = 0, left_out = 0;
  };
  // By severity too, so that warnings never push out an error of the same kind.
  std::map<std::pair<std::string_view, std::string_view>, Tally> tallies;
  AbridgedFindings result;
  for (const Finding& finding : findings) {
    Tally& tally = tallies[{name_of(severity_of(finding)), name_of(finding.kind)}];
    if (tally.shown == 0 || (tally.shown < kMostFindingsOfKind && result.shown.size() < kMostFindings)) {
      ++tally.shown;
      result.shown.push_back(abridged_finding(finding));
    } else {
      ++tally.left_out;
    }
  }
  for (const auto& [label, tally] : tallies) {
    if (tally.left_out == 0) continue;
    result.left_out.push_back(left_out_note(tally.left_out, fmt::format("`{}` finding", label.second)));
  }
  return result;
}

Check abridged(Check check) {
  check.message = abridged_text(check.message, kMostMessageLines);
  if (const std::size_t lines = check.lines.size(); lines > kMostLocations) {
    check.lines.resize(kMostLocations);
    check.message += fmt::format("\n[{}]", left_out_note(lines - kMostLocations, "source line"));
  }
  return check;
}

Compilation abridged(const Compilation& compilation) {
  Compilation result = compilation;
  result.output = abridged_text(compilation.output, kMostCompilerLines);
  std::vector<compile::Diagnostic>& diagnostics = result.diagnostics;
  if (diagnostics.size() > kMostDiagnostics) {
    std::stable_partition(diagnostics.begin(), diagnostics.end(), std::mem_fn(&compile::Diagnostic::is_error));
    diagnostics.resize(kMostDiagnostics);
  }
  const auto first_error = std::ranges::find_if(diagnostics, &compile::Diagnostic::is_error);
  const bool is_cut = lines_of(compilation.output).size() > kMostCompilerLines;
  if (is_cut && first_error != diagnostics.end()) {
    result.notes.insert(result.notes.begin(),
                        fmt::format("the first error is at {}:{}: {}", first_error->at.file, first_error->at.line,
                                    abridged_text(first_error->message, kMostMessageLines)));
  }
  return result;
}

}  // namespace cudalab::report
