#include "framework/ptx/source_hints.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string_view>

#include "framework/support/text.hpp"

namespace cudalab::ptx {
namespace {

/// Whether `text` has `start`, followed by something other than one of `not_before`.
bool has_start(std::string_view text, std::string_view start, std::string_view not_before) {
  for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    const std::size_t end = at + start.size();
    if (end == text.size() || not_before.find(text[end]) == std::string_view::npos) return true;
  }
  return false;
}

bool may_ask_for_nan(const std::string& source) {
  std::string text = lower_case(source);
  // NAN, nanf, isnan and quiet_NaN, but not nanosleep, determinant or maintenance.
  if (has_start(text, "nan", "otc")) return true;
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  // A division by zero, but not by 0.5.
  if (has_start(text, "/0", ".x0123456789") || has_start(text, "/0.", "0123456789") ||
      has_start(text, "/0.0", "0123456789")) {
    return true;
  }
  // A NaN's bits, an infinity to subtract from itself, or a function of a negative constant.
  constexpr std::string_view kSigns[] = {"7fc0",       "7ff8",   "2143289344", "infinity", "huge_val", "_inf",
                                         "0x7f800000", "sqrt(-", "sqrtf(-",    "log(-",    "logf(-"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
}

}  // namespace

void SourceHints::add_file(const std::string& name, const std::string& text) {
  if (!text.empty()) files_.insert(name);
  may_ask_for_nan_ = may_ask_for_nan_ || text.empty() || may_ask_for_nan(text);
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find("return") < line.find("//")) returns_.insert({name, number});
  }
}

bool SourceHints::returns_between(const SourceLine& first, const SourceLine& last) const {
  if (!files_.contains(last.file)) return true;
  const auto found = returns_.lower_bound(first);
  return found != returns_.end() && !(last < *found);
}

}  // namespace cudalab::ptx
