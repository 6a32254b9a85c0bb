#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudalab {

/// "1 kernel", "3 kernels". The plural is `noun` with an s unless given.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

/// "16 MiB", or "1000 bytes" when that is no whole number.
std::string amount_of(std::uint64_t bytes);

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

/// Without the white space around it.
std::string trimmed(std::string_view text);

/// Without any white space, even between words.
std::string without_spaces(std::string_view text);

/// Some editors on Windows put these three bytes at the start of a UTF-8 file.
std::string_view without_byte_order_mark(std::string_view text);

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// The lines of a text, without their line feeds.
std::vector<std::string_view> lines_of(std::string_view text);

/// Whether it is a letter, a digit or an underscore.
bool in_identifier(char letter);

/// Whether C++ and expressions can use it as a name.
bool is_identifier(std::string_view word);

/// In quotes, so that a shell reads it as one word and changes nothing.
std::string shell_word(const std::string& word);

bool contains(const std::vector<std::string>& words, std::string_view word);

/// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace cudalab
