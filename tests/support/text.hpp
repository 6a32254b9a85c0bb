#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cudalab::test {

/// `text` is a std::string, because a JSON value and a path convert to that, but not to a view.
inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

/// The number of the first line that ends with the comment `// MARK`. Throws if there is none.
inline int line_marked(std::string_view text, const std::string& mark) {
  const std::size_t found = text.find("// " + mark + "\n");
  if (found == std::string_view::npos) throw std::invalid_argument("no line has the mark " + mark);
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, found), '\n'));
}

}  // namespace cudalab::test
