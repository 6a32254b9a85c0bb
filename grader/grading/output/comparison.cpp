#include "grader/grading/output/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "framework/support/text.hpp"

namespace cudalab::grading {
namespace {

template <class T>
void add_row_differences(const std::byte* got, const std::byte* wanted, std::size_t columns, std::size_t first_index,
                         const lab::Margin& margin, std::vector<std::size_t>& indices) {
  if (std::memcmp(got, wanted, columns * sizeof(T)) == 0) return;
  // Doubles cannot tell all 64-bit integers apart.
  const bool must_be_equal = std::is_integral_v<T> && margin.is_zero();
  for (std::size_t column = 0; column < columns; ++column) {
    const T have = lab::load_element<T>(got, column), want = lab::load_element<T>(wanted, column);
    if (have == want || (!must_be_equal && margin.accepts(static_cast<double>(have), static_cast<double>(want))))
      continue;
    indices.push_back(first_index + column);
  }
}

class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(without_byte_order_mark(text)) {}

  /// Empty at the end.
  std::string_view next() {
    constexpr std::string_view kSpaces = " \t\r\n\f\v";
    const std::string_view gap = take(rest_.find_first_not_of(kSpaces));
    line_ += std::count(gap.begin(), gap.end(), '\n');
    return take(rest_.find_first_of(kSpaces));
  }

  std::size_t line() const { return line_; }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

/// Takes the number that `word` starts with, if it has one.
std::optional<double> take_number(std::string_view& word) {
  double number = 0;
  if (word.find_first_of("0123456789") > 1) return std::nullopt;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (problem != std::errc{}) return std::nullopt;
  word.remove_prefix(end - word.data());
  return number;
}

/// A number may be a part of a word, as in "sum=1.5,". Two numbers with no point and no exponent must be equal.
bool words_agree(std::string_view got, std::string_view expected, const lab::Margin& margin) {
  while (got != expected && !got.empty() && !expected.empty()) {
    const std::string_view got_before = got, expected_before = expected;
    const std::optional<double> have = take_number(got), want = take_number(expected);
    if (have.has_value() != want.has_value()) return false;
    if (!have || !want) {
      if (got.front() != expected.front()) return false;
      got.remove_prefix(1);
      expected.remove_prefix(1);
      continue;
    }
    const std::string_view have_text = got_before.substr(0, got_before.size() - got.size());
    const std::string_view want_text = expected_before.substr(0, expected_before.size() - expected.size());
    const auto is_whole = [](std::string_view text) { return text.find_first_of(".eE") == std::string_view::npos; };
    const bool both_whole = is_whole(have_text) && is_whole(want_text);
    if (both_whole ? *have != *want || (std::fabs(*want) >= 0x1p53 && have_text != want_text)
                   : !margin.accepts(*have, *want)) {
      return false;
    }
  }
  return got == expected;
}

}  // namespace

std::vector<std::size_t> differing_elements(const lab::ArrayData& array, const lab::Bytes& got,
                                            const lab::Bytes& wanted, const lab::Margin& margin) {
  if (got.size() != wanted.size()) throw std::logic_error("an array came back with another size");
  std::vector<std::size_t> indices;
  if (array.columns == 0) return indices;
  lab::with_type(array.spec->element, [&](auto zero) {
    for (std::size_t row = 0; row < array.rows; ++row) {
      add_row_differences<decltype(zero)>(&got[row * array.pitch], &wanted[row * array.pitch], array.columns,
                                          row * array.columns, margin, indices);
    }
  });
  return indices;
}

bool accepts_zeros(const lab::ArrayData& array) {
  if (array.margin.absolute == 0) return false;
  const lab::Bytes zeros(array.expected.size());
  return differing_elements(array, zeros, array.expected, array.margin).empty() &&
         !differing_elements(array, zeros, array.expected, {}).empty();
}

std::optional<std::string> printed_difference(const std::string& got, const std::string& expected,
                                              const lab::Margin& margin, TextKind kind) {
  constexpr std::size_t kLongestShown = 60;
  const bool is_file = kind == TextKind::file;
  const std::string_view subject = is_file ? "the file" : "the output";
  WordReader got_words(got), expected_words(expected);
  for (bool is_first = true;; is_first = false) {
    const std::string_view have = got_words.next(), want = expected_words.next();
    if (have.empty() && want.empty()) return std::nullopt;
    if (words_agree(have, want, margin)) continue;
    const std::string_view shown = have.substr(0, kLongestShown), wanted = want.substr(0, kLongestShown);
    if (have.empty() && is_first)
      return fmt::format("{}, but the expected output starts with `{}`",
                         is_file ? "it is empty" : "the program printed nothing", wanted);
    if (have.empty()) {
      return fmt::format("{} ends too soon: `{}` should come next, on line {}", subject, wanted, expected_words.line());
    }
    if (want.empty())
      return fmt::format("{} should end before `{}` on line {}{}", subject, shown, got_words.line(),
                         is_file ? "" : "; print any other text to standard error");
    return fmt::format("line {} of {} has `{}` where `{}` is expected", got_words.line(), subject, shown, wanted);
  }
}

}  // namespace cudalab::grading
