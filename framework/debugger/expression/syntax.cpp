#include "framework/debugger/expression/syntax.hpp"

#include <fmt/format.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <map>
#include <optional>

#include "framework/debugger/expression/tokens.hpp"
#include "framework/support/error.hpp"
#include "framework/support/names.hpp"
#include "framework/support/text.hpp"

namespace cudalab::debugger {
namespace {

using Form = Expression::Kind;

bool is_name(const std::string& token) {
  return token.starts_with("::") || (!token.empty() && is_identifier(token.substr(0, 1)));
}

/// Only words that are never the name of a variable. A program's own `my_t` may be one, as `delta_t` is.
bool is_type_word(const std::string& token) {
  return contains({"void",   "bool",    "char",    "short",    "int",     "long",     "signed",    "unsigned",
                   "float",  "double",  "const",   "volatile", "struct",  "size_t",   "ptrdiff_t", "uintptr_t",
                   "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",   "uint64_t"},
                  without_scope(token));
}

/// Higher binds tighter. It is 0 for a token that is no binary operator.
int precedence_of(const std::string& token) {
  static const std::map<std::string_view, int> kLevels{
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4}, {"&", 5},  {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7},
      {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9}, {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  const auto found = kLevels.find(token);
  return found == kLevels.end() ? 0 : found->second;
}

std::optional<Expression> float_literal(const std::string& token) {
  char* end = nullptr;
  const double value = std::strtod(token.c_str(), &end);
  if (*end == '\0') return Expression{.type = &kDouble, .bits = std::bit_cast<std::uint64_t>(value)};
  if (std::string_view(end) != "f") return std::nullopt;
  return Expression{.type = &kFloat, .bits = std::bit_cast<std::uint32_t>(std::strtof(token.c_str(), nullptr))};
}

std::optional<Expression> integer_literal(const std::string& token) {
  const int base = token.starts_with("0x") ? 16 : token.starts_with("0b") ? 2 : token.starts_with('0') ? 8 : 10;
  std::uint64_t value = 0;
  const auto [end, failure] =
      std::from_chars(token.data() + (base == 16 || base == 2 ? 2 : 0), token.data() + token.size(), value, base);
  const std::string suffix = end;
  if (failure != std::errc() || !contains({"", "u", "l", "ll", "ul", "lu", "ull", "llu"}, suffix)) return std::nullopt;
  const bool is_unsigned = suffix.find('u') != std::string::npos, is_long = suffix.find('l') != std::string::npos;
  const Type* type = is_unsigned || value >> 63 != 0 ? &kUnsignedLong : &kLong;
  if (!is_long && value >> 32 == 0 && (is_unsigned || base != 10)) type = &kUnsigned;
  if (!is_long && value >> 31 == 0 && !is_unsigned) type = &kInt;
  return Expression{.type = type, .bits = value};
}

Expression number_literal(const std::string& token) {
  const std::string digits = lower_case(replaced(token, "'", ""));
  const bool is_float = digits.find_first_of(digits.starts_with("0x") ? ".p" : ".e") != std::string::npos;
  if (auto literal = is_float ? float_literal(digits) : integer_literal(digits)) return *literal;
  throw Error(fmt::format("`{}` is not a valid number", token));
}

Expression character_literal(const std::string& token) {
  static const std::map<std::string_view, char> kEscapes{{"'\\n'", '\n'}, {"'\\t'", '\t'},  {"'\\r'", '\r'},
                                                         {"'\\0'", '\0'}, {"'\\\\'", '\\'}, {"'\\''", '\''}};
  const auto escape = kEscapes.find(token);
  if (token.size() != 3 && escape == kEscapes.end()) throw Error(fmt::format("{} is not one character", token));
  return {.type = &kChar, .bits = static_cast<unsigned char>(token.size() == 3 ? token[1] : escape->second)};
}

template <class... Operands>
Expression node(Form kind, std::string text, Operands... operands) {
  Expression expression{.kind = kind, .text = std::move(text)};
  (expression.operands.push_back(std::move(operands)), ...);
  return expression;
}

/// Recursive descent. The limit on tokens bounds its depth.
class ExpressionParser {
 public:
  explicit ExpressionParser(std::vector<std::string> tokens) : tokens_(std::move(tokens)) {}

  Expression parse() {
    if (tokens_.empty()) throw Error("an expression is missing; write one such as `i` or `out[i]`");
    Expression expression = conditional();
    if (next_ != tokens_.size()) fail("an operator");
    return expression;
  }

 private:
  const std::string& peek(std::size_t ahead = 0) const {
    static const std::string kEnd;
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : kEnd;
  }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("`{}`", token));
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    if (peek() == "=") throw Error("the debugger cannot change a value; to compare two values, write `==`");
    if (contains({"++", "--", "+=", "-=", "*=", "/="}, peek())) {
      throw Error(fmt::format("the debugger cannot change a value, so it cannot use `{}`", peek()));
    }
    if (peek().empty()) throw Error(fmt::format("{} is missing after `{}`", wanted, tokens_.back()));
    throw Error(fmt::format("expected {}, but found `{}`", wanted, peek()));
  }

  Expression conditional() {
    Expression condition = binary(1);
    if (!accept("?")) return condition;
    Expression if_true = conditional();
    expect(":");
    return node(Form::conditional, {}, std::move(condition), std::move(if_true), conditional());
  }

  Expression binary(int lowest) {
    Expression left = unary();
    for (int level = 0; (level = precedence_of(peek())) >= lowest;) {
      const std::string symbol = tokens_[next_++];
      left = node(Form::binary, symbol, std::move(left), binary(level + 1));
    }
    return left;
  }

  /// Takes a type in brackets, if one is next. `(x)` is a type only if a value follows it.
  std::optional<std::string> bracketed_type() {
    if (peek() != "(" || !is_name(peek(1)) || peek(1) == "sizeof") return std::nullopt;
    std::string type;
    bool is_certain = false;
    std::size_t end = 1;
    for (; is_name(peek(end)); ++end) {
      is_certain |= is_type_word(peek(end));
      if (!contains({"const", "volatile", "struct"}, peek(end))) type += (type.empty() ? "" : " ") + peek(end);
    }
    for (; peek(end) == "*"; ++end) type += '*';
    const std::string& after = peek(end + 1);
    const bool value_follows = after == "(" || (!after.empty() && in_identifier(after.front()));
    if (peek(end) != ")" || !(is_certain || type.ends_with('*') || value_follows)) return std::nullopt;
    next_ += end + 1;
    return type;
  }

  Expression unary() {
    if (contains({"-", "+", "!", "~", "*", "&"}, peek())) {
      const std::string symbol = tokens_[next_++];
      return node(Form::unary, symbol, unary());
    }
    if (accept("sizeof")) {
      const auto type = bracketed_type();
      return type ? node(Form::size_of_type, *type) : node(Form::size_of, {}, unary());
    }
    if (const auto type = bracketed_type()) return node(Form::cast, *type, unary());
    return postfix();
  }

  Expression postfix() {
    Expression value = primary();
    for (;;) {
      if (accept("[")) {
        value = node(Form::index, {}, std::move(value), conditional());
        expect("]");
      } else if (accept(".") || accept("->")) {
        if (!is_name(peek())) fail("a member's name");
        value = node(Form::member, tokens_[next_++], std::move(value));
      } else {
        return value;
      }
    }
  }

  Expression named() {
    const std::string name = tokens_[next_++];
    if (name == "true" || name == "false") return {.type = &kBool, .bits = name == "true" ? 1U : 0U};
    if (name == "nullptr" || name == "NULL") return {.type = &kLong};
    if (!accept("(")) return node(Form::name, name);
    Expression call = node(is_type_word(name) ? Form::cast : Form::call, name);
    if (call.kind == Form::call && accept(")")) return call;
    do {
      call.operands.push_back(conditional());
    } while (call.kind == Form::call && accept(","));
    expect(")");
    return call;
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    const std::string& token = peek();
    if (is_name(token)) return named();
    if (token.starts_with('\'')) return character_literal(tokens_[next_++]);
    if (token.empty() || token == "." || !(in_identifier(token.front()) || token.front() == '.')) fail("a value");
    return number_literal(tokens_[next_++]);
  }

  std::vector<std::string> tokens_;
  std::size_t next_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const Macros& macros) {
  return ExpressionParser(expanded_tokens(text, macros)).parse();
}

std::vector<std::string> names_in(const Expression& expression) {
  if (expression.kind == Form::name) return {expression.text};
  std::vector<std::string> names;
  if (expression.kind == Form::size_of) return names;  // Its operand may be a type.
  for (const Expression& operand : expression.operands) {
    for (std::string& name : names_in(operand)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace cudalab::debugger
