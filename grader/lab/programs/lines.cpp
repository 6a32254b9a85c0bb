#include "grader/lab/programs/lines.hpp"

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab::lab {

std::vector<PrintedLine> printed_lines(std::string_view text, const std::vector<std::string>& ignored) {
  std::vector<PrintedLine> lines;
  std::size_t number = 0;
  for (const std::string_view line : lines_of(without_byte_order_mark(text))) {
    PrintedLine printed{++number, trimmed(line)};
    const auto is_in_line = [&](const std::string& part) { return line.find(part) != std::string_view::npos; };
    if (!printed.text.empty() && std::ranges::none_of(ignored, is_in_line)) lines.push_back(std::move(printed));
  }
  return lines;
}

LinePattern::LinePattern(std::string_view output) : expression_(trimmed(without_byte_order_mark(output))) {}

bool LinePattern::is_in(const std::string& line) const {
  constexpr std::size_t kLongestLine = 1000;  // std::regex recurses for each character.
  return line.size() <= kLongestLine && std::regex_search(line, expression_);
}

}  // namespace cudalab::lab
