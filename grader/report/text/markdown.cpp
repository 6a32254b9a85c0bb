#include "grader/report/text/markdown.hpp"

#include <regex>
#include <utility>

#include "framework/support/text.hpp"

namespace cudalab::report {

void show_markdown(report::Page& page, std::string_view markdown) {
  static const std::regex kLink(R"(\[([^\]]+)\]\([^) ]*(?:\.md|#)[^) ]*\))");
  std::string paragraph;
  const auto flush = [&] {
    const std::string text = std::regex_replace(replaced(std::exchange(paragraph, ""), "**", ""), kLink, "$1");
    text.starts_with("- ") ? page.add("- ").paragraph(text.substr(2), 2) : page.paragraph(text, 0);
  };
  bool fenced = false;
  for (const std::string_view line : lines_of(markdown)) {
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

}  // namespace cudalab::report
