#include "grader/running/accepted.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "framework/support/yaml/yaml.hpp"

namespace cudalab::running {
namespace {

constexpr int kAcceptedFormat = 1;

std::string code_at(const SourceLine& at) {
  if (!at.known() || !std::filesystem::is_regular_file(at.file)) return {};
  const std::string text = read_file(at.file);
  const std::vector<std::string_view> lines = lines_of(text);
  const auto index = static_cast<std::size_t>(at.line - 1);
  return index < lines.size() ? without_spaces(lines[index]) : std::string();
}

FindingKind acceptable_kind(const yaml::Value& value) {
  const FindingKind kind = finding_kind_named(value.word(finding_kind_names())).value_or(FindingKind::unsupported);
  if (always_stops_program(kind)) {
    value.fail(fmt::format("`{}` cannot be accepted: it stops the program, so the rest is not checked", value.text()));
  }
  return kind;
}

}  // namespace

AcceptedFindings::AcceptedFindings(const std::filesystem::path& file) {
  const yaml::Value document = yaml::load(file);
  yaml::require_format(document, kAcceptedFormat);
  const yaml::Fields top = document.fields({"format", "accepted"});
  top.at("format");
  for (const yaml::Value& item : top.at("accepted").items()) {
    const yaml::Fields fields = item.fields({"kind", "file", "line", "code", "reason"});
    const auto text = [&](const char* key) {
      const auto value = fields.find(key);
      return value && !value->is_empty() ? value->text() : std::string();
    };
    const auto line = fields.find("line");
    entries_.push_back({.kind = acceptable_kind(fields.at("kind")),
                        .file = std::filesystem::path(text("file")).lexically_normal(),
                        .code = without_spaces(text("code")),
                        .reason = text("reason"),
                        .line = line ? line->integer(1) : 0,
                        .place = item.location()});
  }
}

bool AcceptedFindings::Entry::matches(const Finding& finding) const {
  if (finding.kind != kind) return false;
  const SourceLine at = finding.locations.empty() ? SourceLine() : finding.locations.front().at;
  const std::string name = std::filesystem::path(at.file).lexically_normal();
  return (file.empty() || file == name || fnmatch(file.c_str(), name.c_str(), 0) == 0) &&
         (line == 0 || line == at.line) && (code.empty() || code == code_at(at));
}

bool AcceptedFindings::accepts(const Finding& finding) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.matches(finding); });
}

void AcceptedFindings::apply_to(ProgramResult& result) const {
  std::vector<std::string> unused;
  for (const Entry& entry : entries_) {
    const auto matches = [&](const Finding& finding) { return entry.matches(finding); };
    const bool is_covered = std::ranges::any_of(result.accepted, matches, &AcceptedFinding::finding);
    for (const Finding& finding : result.findings) {
      if (matches(finding)) result.accepted.push_back({finding, entry.reason});
    }
    if (std::erase_if(result.findings, matches) == 0 && !is_covered) unused.push_back(entry.place);
  }
  if (!unused.empty() && !result.traces.empty()) {
    result.notes.push_back(fmt::format("no finding matches the {} at {}. If the mistake is fixed, remove the entry",
                                       unused.size() == 1 ? "entry" : "entries", listed(unused)));
  }
}

}  // namespace cudalab::running
