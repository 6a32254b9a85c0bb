#include <fmt/format.h>

#include <utility>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "framework/trace/finding.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::cli {
namespace {

/// The lines below the heading "## kind", up to the next heading of that rank or above.
std::vector<std::string_view> manual_section(std::string_view manual, const std::string& kind) {
  std::vector<std::string_view> lines;
  bool inside = false;
  for (const std::string_view line : lines_of(manual)) {
    if (line.starts_with("## ") || line.starts_with("# ")) {
      inside = replaced(line, "`", "") == "## " + kind;
    } else if (inside) {
      lines.push_back(line);
    }
  }
  return lines;
}

/// Code and tables stay as they are; paragraphs and list items are wrapped anew.
void show_markdown(report::Page& page, const std::vector<std::string_view>& lines) {
  std::string paragraph;
  const auto flush = [&] {
    const std::string text = replaced(std::exchange(paragraph, ""), "**", "");
    text.starts_with("- ") ? page.add("- ").paragraph(text.substr(2), 2) : page.paragraph(text, 0);
  };
  bool fenced = false;
  for (const std::string_view line : lines) {
    if (line.starts_with("```")) {
      flush();
      page.gap();
      fenced = !fenced;
    } else if (fenced || line.starts_with('|') || (paragraph.empty() && line.starts_with("    "))) {
      flush();
      page.verbatim(std::string(line) + "\n", fenced ? "    " : "");
    } else if (line.find_first_not_of(' ') == std::string_view::npos) {
      flush();
      page.gap();
    } else {
      if (line.starts_with("- ") || line.starts_with("**")) flush();
      paragraph.append(paragraph.empty() ? "" : " ").append(line.substr(line.find_first_not_of(' ')));
    }
  }
  flush();
}

}  // namespace

int explain_finding(const std::string& kind) {
  if (kind.empty()) {
    say(stdout, fmt::format("`cudalab explain KIND` explains {}.", listed(finding_kind_names())));
    return kExitPassed;
  }
  const std::optional<FindingKind> known = finding_kind_named(kind);
  if (!known) {
    const auto nearest = nearest_word(kind, finding_kind_names());
    throw Error(fmt::format("there is no finding `{}`; {}", kind,
                            nearest ? fmt::format("did you mean `{}`?", *nearest) : "`cudalab explain` lists them"));
  }
  const std::string manual = report::printable(read_file(manual_page("findings.md")));
  const std::vector<std::string_view> section = manual_section(manual, kind);
  if (section.empty()) throw std::logic_error("findings.md has no section on " + kind);
  report::Page page(style_for(stdout));
  page.paragraph(fmt::format("{}[{}]", name_of(default_severity(*known)), kind), 0, report::Tone::strong);
  show_markdown(page, section);
  print(stdout, page.text());
  return kExitPassed;
}

}  // namespace cudalab::cli
