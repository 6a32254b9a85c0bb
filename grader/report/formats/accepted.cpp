#include "grader/report/formats/accepted.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/digest.hpp"
#include "framework/support/text.hpp"
#include "grader/report/formats/json_values.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

/// A string of JSON is one of YAML too.
std::string yaml_string(std::string_view text) { return Json(printable(text)).dump(); }

std::string accepted_entry(const Finding& finding, const std::string& reason, const Sources& sources) {
  std::string entry = fmt::format("  - kind: {}\n", name_of(finding.kind));
  if (!finding.locations.empty() && finding.locations.front().at.known()) {
    const SourceLine& at = finding.locations.front().at;
    const std::string code = trimmed(source_line(sources, at).value_or(""));
    entry += fmt::format("    file: {}\n", yaml_string(at.file));
    entry += !code.empty() && printable(code) == code ? fmt::format("    code: {}\n", yaml_string(code))
                                                      : fmt::format("    line: {}\n", at.line);
  }
  return entry + fmt::format("    reason: {}\n", yaml_string(reason));
}

std::string with_digest(std::string_view text) {
  return fmt::format("{}# written by cudalab: {}\n", text, Digest().add(text).hex().substr(0, 16));
}

}  // namespace

std::string accepted_report(const ProgramResult& result) {
  std::vector<std::string> entries;
  const auto add = [&](const Finding& finding, const std::string& reason) {
    const std::string entry = accepted_entry(finding, reason, result.sources);
    if (!always_stops_program(finding.kind) && !contains(entries, entry)) entries.push_back(entry);
  };
  for (const auto& [finding, reason] : result.accepted) add(finding, reason);
  for (const Finding& finding : result.findings) add(finding, "");
  std::string text =
      fmt::format("{} when it gets this file with --accepted.\nformat: 1\naccepted:\n", kAcceptedOpening);
  for (const std::string& entry : entries) text += entry;
  return with_digest(text);
}

bool is_accepted_report(std::string_view text) { return text == with_digest(text.substr(0, text.rfind("\n#") + 1)); }

}  // namespace cudalab::report
