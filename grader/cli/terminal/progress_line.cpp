#include "grader/cli/terminal/progress_line.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grader/cli/terminal/console.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::cli {

void ProgressLine::show(std::string_view step, std::size_t done, std::size_t total) {
  constexpr std::size_t kBarCells = 20;
  if (!is_terminal(stderr)) return;
  std::string line = report::printable_line(step);
  if (total > 1) {
    const std::string filled(std::min(done, total) * kBarCells / total, '#');
    line = fmt::format("[{:<{}}] {}/{} {}", filled, kBarCells, done, total, line);
  }
  // A line that wraps cannot be overwritten.
  print(stderr, "\r\x1b[K" + report::shortened(line, std::max<std::size_t>(style_for(stderr).columns, 24) - 4));
  shown_ = true;
}

void ProgressLine::clear() {
  if (shown_) print(stderr, "\r\x1b[K");
  shown_ = false;
}

}  // namespace cudalab::cli
