#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cudalab::compile {

/// A `#line 500 "name"` directive, or a line marker `# 500 "name" 1` as a preprocessor writes it.
struct LineDirective {
  int next_line = 0;  ///< The real number of the line that follows it.
  /// The number that it gives that line. There is none if a macro supplies a part, or if the number is out of range.
  std::optional<int> number;
  std::string file;  ///< A string literal with its quotes; empty if the directive names no file.
};

/// Returns `source` with each line directive replaced by the one line that `replacement` gives for it. Every other line
/// keeps its text and its number. Directives are found as the preprocessor finds them: not in comments or raw strings,
/// and however they are spelled (`%:line`, or with comments and continued lines inside).
std::string replace_line_directives(std::string_view source,
                                    const std::function<std::string(const LineDirective&)>& replacement);

}  // namespace cudalab::compile
