#include "framework/compile/diagnostics/messages.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

namespace cudalab::compile {
namespace {

/// Where a line of output names one of the student's files.
struct Mention {
  std::size_t start = 0, end = 0;
  Stage::Shown shown;
};

/// A path stands at the start of a line, or after one of the few phrases that the tools use. A line of source that
/// they quote is indented, and keeps the names that it has.
std::optional<Mention> find_mention(const std::string& line, const ShownAs& shown_as) {
  constexpr std::size_t kLongestPath = 1024;
  std::vector<std::size_t> starts = {0};
  for (const std::string_view lead : {" from ", "compilation of \"", " of ", "ld: ", "; "}) {
    if (const std::size_t at = line.rfind(lead); at != std::string::npos) starts.push_back(at + lead.size());
  }
  for (const std::size_t start : starts) {
    for (std::size_t end = start; end < line.size() && end - start < kLongestPath;) {
      end = std::min(line.find_first_of("(:\")", end + 1), line.size());
      if (auto shown = shown_as(std::string_view(line).substr(start, end - start))) return Mention{start, end, *shown};
    }
  }
  return std::nullopt;
}

/// The real number of the line that the mention goes on to name, or 0.
int line_number_after(const Mention& mention, const std::string& line) {
  const int printed = mention.end < line.size() ? std::atoi(line.c_str() + mention.end + 1) : 0;
  return printed > 0 ? printed + mention.shown.line_offset : 0;
}

/// nvcc's front end writes "FILE(12): error: ..." and "FILE(12): warning #177-D: ..."; gcc "FILE:12:3: error: ...";
/// ptxas "ptxas error   : ..."; the linker "FILE:12: undefined reference to ...".
std::optional<Diagnostic> diagnostic_on(const std::string& line, const ShownAs& shown_as) {
  if (line.starts_with(' ') || line.starts_with("collect2") || line.find("assembly aborted") != std::string::npos) {
    return std::nullopt;
  }
  std::size_t first = std::string::npos;
  Diagnostic diagnostic;
  for (const std::string_view keyword :
       {": error", ": fatal error", ": catastrophic error", "ptxas error", "ptxas fatal", "; error", ": Error",
        ": warning", ": undefined ref", ": multiple def"}) {
    const std::size_t at = line.find(keyword);
    if (at >= first) continue;
    first = at;
    diagnostic.is_error = keyword != ": warning";
    const std::size_t colon = keyword.ends_with("ef") ? at : line.find(": ", at + 1);
    diagnostic.message = colon == std::string::npos ? line : line.substr(colon + 2);
  }
  if (first == std::string::npos) return std::nullopt;
  if (const auto mention = find_mention(line, shown_as); mention && mention->end < first) {
    diagnostic.at = {mention->shown.path, line_number_after(*mention, line)};
  }
  return diagnostic;
}

}  // namespace

ShownAs shown_in(const Stage& stage) {
  return [&stage](std::string_view printed) { return stage.shown(printed); };
}

std::string at_shown_paths(const std::string& output, const ShownAs& shown_as) {
  std::string shown;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line); shown += line + '\n') {
    if (const auto mention = find_mention(line, shown_as)) {
      if (const int number = line_number_after(*mention, line); number > 0 && mention->shown.line_offset != 0) {
        const std::size_t start = mention->end + 1;
        line.replace(start, line.find_first_not_of("0123456789", start) - start, std::to_string(number));
      }
      line.replace(mention->start, mention->end - mention->start, mention->shown.path);
    }
  }
  return shown;
}

std::string without_repeated_warnings(std::string_view output) {
  std::string kept;
  std::set<std::string_view> seen;
  while (!output.empty()) {
    // Each of nvcc's messages ends with an empty line.
    const std::size_t end = output.find("\n\n");
    const std::string_view message = output.substr(0, end == std::string_view::npos ? end : end + 2);
    output.remove_prefix(message.size());
    const bool is_warning = message.starts_with("Remark: ") || message.find(": warning #") < message.find('\n');
    if (!is_warning || seen.insert(message).second) kept += message;
  }
  return kept;
}

std::optional<std::string> after_own_location(const std::string& line, const Stage& stage) {
  const std::optional<Mention> mention = find_mention(line, shown_in(stage));
  if (!mention) return std::nullopt;
  return line.substr(std::min(line.find_first_not_of("(0123456789): ", mention->end), line.size()));
}

std::vector<Diagnostic> diagnostics_in(const std::string& output, const ShownAs& shown_as) {
  std::vector<Diagnostic> diagnostics;
  std::set<std::string> seen;  // The passes for host and device often say the same.
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    auto diagnostic = diagnostic_on(line, shown_as);
    if (diagnostic && seen.insert(line).second) diagnostics.push_back(std::move(*diagnostic));
  }
  return diagnostics;
}

/// The linker says "undefined reference to `NAME'", with the name demangled.
std::vector<std::string> undefined_in(const std::string& output) {
  constexpr std::string_view kLead = "undefined reference to `";
  std::set<std::string> names;
  for (std::size_t at = 0; (at = output.find(kLead, at)) != std::string::npos;) {
    at += kLead.size();
    names.insert(output.substr(at, output.find('\'', at) - at));
  }
  return {names.begin(), names.end()};
}

}  // namespace cudalab::compile
