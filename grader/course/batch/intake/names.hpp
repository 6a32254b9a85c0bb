#pragma once

#include <string>
#include <string_view>

/// People's names. Unicode can write one name in several ways: macOS stores "ë" as "e" and a separate accent (NFD),
/// while most systems use one character (NFC).
namespace cudalab::course {

bool is_utf8(std::string_view bytes);

/// The name in NFC. If it is not UTF-8, its encoding is unknown, so each byte that is not ASCII is written as %XX.
/// Different names then stay different.
std::string normalised_name(std::string_view bytes);

/// For comparing: in NFC, with letter case folded in every script, and without the spaces around it.
std::string folded_name(std::string_view name);

}  // namespace cudalab::course
