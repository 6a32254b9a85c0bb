#include "framework/compile/sources/line_directives.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBlanks = " \t\f\v\0"sv;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) { return in_identifier(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80; }

/// Splits text into preprocessing tokens, as phases 1 to 3 of C++'s translation do. It only needs to get right where
/// comments, literals and lines begin and end, so each punctuation character is a token of its own.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text), position_(text.starts_with("\xef\xbb\xbf") ? 3 : 0) {}

  std::size_t position() const { return position_; }
  bool at_end() const { return position_ >= text_.size(); }

  /// Skips white space and comments, and says whether the line has another token.
  bool find_token() {
    while (true) {
      if (accept("/*")) {
        while (!at_end() && !accept("*/")) take();
      } else if (accept("//")) {
        while (peek() != '\n') take();
      } else if (kBlanks.find(peek()) != std::string_view::npos) {
        take();
      } else {
        return peek() != '\n';
      }
    }
  }

  bool accept(std::string_view wanted) {
    const std::size_t start = position_;
    if (std::ranges::all_of(wanted, [&](char c) { return take() == c; })) return true;
    position_ = start;
    return false;
  }

  /// In a header's name, a backslash and `/*` are ordinary characters.
  std::string take_token(bool may_be_header_name) {
    std::string token(1, take());
    const char first = token.front();
    if (may_be_header_name && (first == '<' || first == '"')) {
      while (peek() != '\n' && take() != (first == '<' ? '>' : '"')) continue;
    } else if (first == '"' || first == '\'') {
      finish_literal(token);
    } else if (is_word_character(first)) {
      finish_word(token);
    }
    return token;
  }

  /// Any kind of line end, and the end of the text, is a line feed here.
  char take() {
    const char c = peek();
    if (!at_end()) position_ += text_.substr(position_).starts_with("\r\n") ? 2 : 1;
    return c;
  }

 private:
  char peek() {
    while (!at_end() && text_[position_] == '\\') {
      const std::size_t next = text_.find_first_not_of(kBlanks, position_ + 1);
      if (next == std::string_view::npos || (text_[next] != '\n' && text_[next] != '\r')) break;
      position_ = next + (text_.substr(next).starts_with("\r\n") ? 2 : 1);
    }
    return at_end() || text_[position_] == '\r' ? '\n' : text_[position_];
  }

  /// A literal that is not closed, as in `#error don't`, ends with its line.
  void finish_literal(std::string& token) {
    while (peek() != '\n') {
      token += take();
      if (token.back() == token.front()) return;
      if (token.back() == '\\' && peek() != '\n') token += take();
    }
  }

  void finish_word(std::string& token) {
    const bool is_number = is_digit(token.front());
    while (is_word_character(peek()) || (is_number && (peek() == '.' || at_digit_separator()))) token += take();
    if ((token == "R" || token == "LR" || token == "uR" || token == "UR" || token == "u8R") && accept("\"")) {
      const std::size_t open = std::min(text_.find('(', position_), text_.size());
      const std::string closing = ")" + std::string(text_.substr(position_, open - position_)) + '"';
      const std::size_t close = text_.find(closing, open);
      position_ = close == std::string_view::npos ? text_.size() : close + closing.size();
    }
  }

  bool at_digit_separator() const {
    Lexer ahead = *this;
    return ahead.take() == '\'' && in_identifier(ahead.take());
  }

  std::string_view text_;
  std::size_t position_;
};

bool expects_header_name(const std::vector<std::string>& directive) {
  if (directive.size() == 1) return directive[0].starts_with("include") || directive[0] == "import";
  return directive.size() > 2 && directive.back() == "(" && directive.end()[-2].starts_with("__has_include");
}

/// `tokens` are those after the `#`.
std::optional<LineDirective> as_line_directive(std::vector<std::string> tokens) {
  constexpr int kLargestNumber = 1'000'000'000;
  if (tokens.empty() || (tokens.front() != "line" && !is_digit(tokens.front().front()))) return std::nullopt;
  if (tokens.front() == "line") tokens.erase(tokens.begin());
  tokens.resize(2);
  const std::string &digits = tokens[0], &file = tokens[1];
  int number = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool plain = failure == std::errc() && end == digits.data() + digits.size() &&
                     (file.empty() || (file.size() >= 2 && file.front() == '"' && file.back() == '"'));
  if (!plain || number < 1 || number > kLargestNumber) return LineDirective{};
  return LineDirective{.number = number, .file = file};
}

int count_line_ends(std::string_view text) {
  int count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) ++count;
  }
  return count;
}

}  // namespace

std::string replace_line_directives(std::string_view source,
                                    const std::function<std::string(const LineDirective&)>& replacement) {
  std::string result;
  std::size_t copied = 0;
  int line = 1;  // Of source[copied].
  for (Lexer lexer(source); !lexer.at_end(); lexer.take()) {
    lexer.find_token();
    const std::size_t start = lexer.position();
    const bool is_directive = lexer.accept("#") || lexer.accept("%:") || lexer.accept("?\?=");
    std::vector<std::string> tokens;
    while (lexer.find_token()) {
      std::string token = lexer.take_token(expects_header_name(tokens));
      if (is_directive) tokens.push_back(std::move(token));
    }
    std::optional<LineDirective> directive = as_line_directive(std::move(tokens));
    if (!directive) continue;

    const std::string_view before = source.substr(copied, start - copied);
    const int ends_inside = count_line_ends(source.substr(start, lexer.position() - start));
    line += count_line_ends(before) + ends_inside;
    directive->next_line = line + 1;
    // The space keeps a line feed apart from a carriage return just before it.
    result.append(before).append(" ").append(ends_inside, '\n').append(replacement(*directive));
    copied = lexer.position();
  }
  return result.append(source.substr(copied));
}

}  // namespace cudalab::compile
