#include "grader/lab/code_tokens.hpp"

#include <cctype>

#include "framework/support/text.hpp"

namespace cudalab::lab {
namespace {

/// Splits C++ into tokens. Most operators count as single characters, because formatters write `<<<` as `<< <` and
/// `> >` as `>>`. A preprocessor line keeps its line end as a token, because moving that changes the code.
class CodeTokenizer {
 public:
  explicit CodeTokenizer(std::string_view text)
      : text_(replaced(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"), "\\\n", "") + "\n"),
        rest_(without_byte_order_mark(text_)) {}

  CodeTokens tokenize() && {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        take_through("*/", 2);
      } else if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
        if (take(1) == "\n") end_line();
      } else {
        line_.emplace_back(take_token());
        if (line_.size() == 3 && line_[0] == "#" && line_[1] == "define" && rest_.starts_with('(')) line_[2] += '(';
      }
    }
    end_line();
    return std::move(code_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(std::string_view ending, std::size_t search_from) {
    const std::size_t found = rest_.find(ending, search_from);
    return take(found == std::string_view::npos ? found : found + ending.size());
  }

  std::string_view take_token() {
    if (rest_.starts_with("R\"")) {
      return take_through(")" + std::string(rest_.substr(2, rest_.find('(') - 2)) + "\"", 2);
    }
    const char first = rest_.front();
    std::size_t length = 1;
    if (first == '"' || first == '\'') {
      while (length < rest_.size() && rest_[length] != first && rest_[length] != '\n') {
        length += rest_[length] == '\\' ? 2 : 1;
      }
      if (length < rest_.size() && rest_[length] == first) ++length;
    } else if (in_identifier(first)) {
      const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
      while (length < rest_.size() && (in_identifier(rest_[length]) || (is_number && rest_[length] == '\''))) ++length;
    } else if (rest_.starts_with("++") || rest_.starts_with("--") || rest_.starts_with("&&")) {
      length = 2;
    }
    return take(length);
  }

  void end_line() {
    const bool is_directive = !line_.empty() && line_.front() == "#";
    if (is_directive && line_.size() > 1 && line_[1] == "include") {
      std::string joined;
      for (std::size_t i = 2; i < line_.size(); ++i) joined += line_[i];
      code_.includes.insert(joined);
    } else {
      for (const std::string& token : line_) add(token);
      if (is_directive) add("\n");
    }
    line_.clear();
  }

  /// Joins string literals that follow each other, because a formatter splits a long one.
  void add(const std::string& token) {
    std::vector<std::string>& tokens = code_.tokens;
    if (token.starts_with('"') && !tokens.empty() && tokens.back().starts_with('"')) {
      tokens.back().pop_back();
      tokens.back() += token.substr(1);
    } else {
      tokens.push_back(token);
    }
  }

  std::string text_;
  std::string_view rest_;
  std::vector<std::string> line_;
  CodeTokens code_;
};

}  // namespace

CodeTokens tokenize_code(std::string_view text) { return CodeTokenizer(text).tokenize(); }

}  // namespace cudalab::lab
