#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "framework/ptx/parse/syntax.hpp"

namespace cudalab::ptx {

/// An opcode taken apart at its dots. What follows `::` in a modifier is only a hint, and is dropped.
class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text) : text_(text) {
    for (std::size_t begin = 0; begin <= text.size();) {
      const std::string_view part = text.substr(begin, text.find('.', begin) - begin);
      parts_.push_back(part.substr(0, part.find(':')));
      begin += part.size() + 1;
    }
  }

  std::string_view text() const { return text_; }
  std::string_view name() const { return parts_.front(); }
  bool has(std::string_view modifier) const { return std::count(parts_.begin() + 1, parts_.end(), modifier) != 0; }

  /// The last modifier that is a type.
  std::optional<syntax::Type> type() const {
    for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
      if (const auto named = syntax::type_named(*part)) return named;
    }
    return std::nullopt;
  }

  /// Also true for the half-precision types, which `type` gives as unsigned integers.
  bool is_float() const {
    const std::optional<syntax::Type> named = type();
    return (named && named->kind == syntax::Type::Kind::floating) || has("f16") || has("f16x2") || has("bf16") ||
           has("bf16x2");
  }

  /// The value beside the first of these modifiers that it has.
  template <class Value>
  std::optional<Value> choose(std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    for (const auto& [modifier, value] : choices) {
      if (has(modifier)) return value;
    }
    return std::nullopt;
  }

 private:
  std::string_view text_;
  std::vector<std::string_view> parts_;
};

}  // namespace cudalab::ptx
