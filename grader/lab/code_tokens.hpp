#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab::lab {

/// What is left of a C++ file when everything that a formatter or an editor may change is taken out.
struct CodeTokens {
  std::vector<std::string> tokens;  ///< Of all lines except those with #include.
  std::set<std::string> includes;   ///< What follows each #include, with its quotes or angle brackets.

  bool operator==(const CodeTokens&) const = default;
};

CodeTokens tokenize_code(std::string_view text);

}  // namespace cudalab::lab
