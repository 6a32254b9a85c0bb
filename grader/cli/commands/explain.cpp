#include <fmt/format.h>
#include <fmt/ranges.h>

#include "framework/support/text.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/manual/topics.hpp"
#include "grader/report/text/markdown.hpp"

namespace cudalab::cli {
namespace {

void list_topics(report::Page& page) {
  page.paragraph("`cudalab explain NAME` explains any of these.", 0);
  for (const manual::Chapter& chapter : manual::chapters()) {
    std::vector<std::string> names;
    names.reserve(chapter.topics.size());
    for (const manual::Topic& topic : chapter.topics) names.push_back(topic.name);
    if (names.empty()) continue;
    page.gap().paragraph(chapter.title + ":", 0, report::Tone::strong);
    page.paragraph(fmt::format("{}", fmt::join(names, ", ")), 2);
  }
}

}  // namespace

int explain(const std::vector<std::string>& words) {
  report::Page page(style_for(stdout));
  if (words.empty()) {
    list_topics(page);
  } else {
    const manual::Topic topic = manual::topic_named(fmt::format("{}", fmt::join(words, " ")));
    report::show_markdown(page.paragraph(topic.heading, 0, report::Tone::strong), topic.markdown);
  }
  print(stdout, page.text());
  return kExitPassed;
}

}  // namespace cudalab::cli
