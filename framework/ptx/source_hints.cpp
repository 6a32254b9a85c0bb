#include "framework/ptx/source_hints.hpp"

#include <algorithm>
#include <cctype>

#include <optional>
#include <span>
#include <sstream>
#include <string_view>

#include "framework/ptx/arithmetic/word_lists.hpp"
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

/// The names, numbers and single symbols of a line, up to its comment.
std::vector<std::string_view> tokens_of(std::string_view line) {
  line = line.substr(0, line.find("//"));
  std::vector<std::string_view> tokens;
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end) {
    for (end = begin + 1; in_identifier(line[begin]) && end < line.size() && in_identifier(line[end]);) ++end;
    if (std::isspace(static_cast<unsigned char>(line[begin])) == 0) tokens.push_back(line.substr(begin, end - begin));
  }
  return tokens;
}

using Tokens = std::span<const std::string_view>;

Tokens after_subscripts(Tokens tokens) {
  for (int depth = 0; !tokens.empty() && (depth > 0 || tokens[0] == "["); tokens = tokens.subspan(1)) {
    depth += int{tokens[0] == "["} - int{tokens[0] == "]"};
  }
  return tokens;
}

/// The name in a line such as `unsigned int sums[4];`.
std::optional<std::string_view> declared_without_value(Tokens tokens) {
  constexpr std::string_view kTypeWords =
      "unsigned signed char short int long size_t int32_t uint32_t int64_t uint64_t";
  const auto name = std::ranges::find_if(tokens, [&](std::string_view word) { return !lists_word(kTypeWords, word); });
  if (name == tokens.begin() || name == tokens.end()) return std::nullopt;
  const Tokens rest = after_subscripts({name + 1, tokens.end()});
  return rest.size() == 1 && rest[0] == ";" ? std::optional(*name) : std::nullopt;
}

/// Takes the tokens after a name, and says whether they are like `[k] += ` or `++`.
bool starts_update(Tokens tokens) {
  const Tokens rest = after_subscripts(tokens);
  return rest.size() >= 2 && lists_word("+ - * | & ^", rest[0]) &&
         (rest[1] == "=" || (rest[0] == "+" && rest[1] == "+"));
}

}  // namespace

void SourceHints::add_file(const std::string& name, const std::string& text) {
  if (!text.empty()) files_.insert(name);
  may_ask_for_nan_ = may_ask_for_nan_ || text.empty() || may_ask_for_nan(text);
  std::istringstream lines(text);
  int number = 1;
  bool in_device_code = false;
  std::set<std::string, std::less<>> unassigned;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find("return") < line.find("//")) returns_.insert({name, number});
    if (line.starts_with('}')) in_device_code = false;
    if (!in_device_code) unassigned.clear();
    const std::vector<std::string_view> tokens = tokens_of(line);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      in_device_code = in_device_code || tokens[i] == "__global__" || tokens[i] == "__device__";
      const auto first_mention = unassigned.find(tokens[i]);
      if (first_mention == unassigned.end()) continue;
      if (starts_update(Tokens(tokens).subspan(i + 1))) unassigned_updates_.push_back({*first_mention, {name, number}});
      unassigned.erase(first_mention);
    }
    if (const auto declared = declared_without_value(tokens)) unassigned.emplace(*declared);
  }
}

bool SourceHints::returns_between(const SourceLine& first, const SourceLine& last) const {
  if (!files_.contains(last.file)) return true;
  const auto found = returns_.lower_bound(first);
  return found != returns_.end() && !(last < *found);
}

}  // namespace cudalab::ptx
