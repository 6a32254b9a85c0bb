#pragma once

#include <string_view>
#include <vector>

namespace cudalab::ptx {

/// The parts of an opcode ('.'), or of a list in a table (' ').
std::vector<std::string_view> split_words(std::string_view text, char separator);

bool lists_word(std::string_view list, std::string_view word, char separator = ' ');

}  // namespace cudalab::ptx
