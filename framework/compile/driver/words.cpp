#include "framework/compile/driver/words.hpp"

#include <algorithm>
#include <cctype>

#include "framework/support/text.hpp"

namespace cudalab::compile {

Arguments words_of(std::string_view text) {
  constexpr std::string_view kEscapedInQuotes = "$`\"\\";
  Arguments words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const bool escapes = letter == '\\' && i + 1 < text.size() && quote != '\'' &&
                         (quote == '\0' || kEscapedInQuotes.find(text[i + 1]) != std::string_view::npos);
    if (escapes) {
      words.back() += text[++i];
    } else if (quote == '\0' ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == '\0' ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::string word_after(const Arguments& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return words.end() - found > 1 ? found[1] : std::string();
}

Arguments dependencies_in(const std::string& rule) {
  Arguments files(1);
  for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = std::string_view(rule).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

std::string spelled_for_make(std::string_view file) {
  return replaced(replaced(replaced(file, " ", "\\ "), "#", "\\#"), "$", "$$");
}

}  // namespace cudalab::compile
