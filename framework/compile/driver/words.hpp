#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudalab::compile {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

/// Splits a command or a response file at white space, with a shell's rules for quotes and backslashes. Nothing is
/// expanded, so $ORIGIN stays as it is.
Arguments words_of(std::string_view text);

/// The word after the first `option`, or an empty one.
std::string word_after(const Arguments& words, std::string_view option);

/// The files that a Make rule, as gcc and nvcc write one, depends on.
Arguments dependencies_in(const std::string& rule);

/// A file's name as a Make rule spells it.
std::string spelled_for_make(std::string_view file);

}  // namespace cudalab::compile
