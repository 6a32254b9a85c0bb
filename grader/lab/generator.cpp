#include "grader/lab/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <sstream>
#include <type_traits>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"

namespace cudalab::lab {
namespace {

double checked_value(const expression::Expression& expression, ElementType type,
                     const expression::Variables& variables) {
  const double value = expression.evaluate(variables);
  if (!can_hold(type, value)) expression.fail(fmt::format("{} does not fit into the type {}", value, name_of(type)));
  return value;
}

struct Interval {
  double low, high;
  bool whole;

  double draw(hooks::Random& random) const {
    if (!whole) return random.real(low, high);
    return static_cast<double>(random.integer(static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)));
  }
};

Interval interval_of(const Generator& generator, ElementType type, const expression::Variables& variables) {
  const bool whole = generator.kind == Generator::Kind::integers || !is_floating(type);
  for (const expression::Expression& end : generator.operands) {
    if (whole) checked_value(end, ElementType::i64, variables);
  }
  const Interval interval{checked_value(generator.operands[0], type, variables),
                          checked_value(generator.operands[1], type, variables), whole};
  if (interval.low > interval.high) {
    throw Error(fmt::format("{}: the range from {} to {} is empty", generator.location, interval.low, interval.high));
  }
  return interval;
}

/// The Irwin-Hall approximation: a sum of twelve uniform numbers. It needs no function of the maths library, whose
/// last bits differ between machines.
double draw_normal(hooks::Random& random) {
  double sum = -6;
  for (int draw = 0; draw < 12; ++draw) sum += random.real(0, 1);
  return sum;
}

template <class T>
void fill_normal(std::vector<T>& elements, const Generator& generator, ElementType type,
                 const expression::Variables& variables, hooks::Random& random) {
  const double mean = generator.operands[0].evaluate(variables);
  const double deviation = generator.operands[1].evaluate(variables);
  const double least = std::numeric_limits<T>::lowest();
  double most = type == ElementType::boolean ? 1 : static_cast<double>(std::numeric_limits<T>::max());
  if (!can_hold(type, most)) most = std::nextafter(most, 0);
  for (T& element : elements) {
    const double value = mean + deviation * draw_normal(random);
    element = static_cast<T>(std::clamp(is_floating(type) ? value : std::round(value), least, most));
  }
}

template <class T>
void fill_permutation(std::vector<T>& elements, const Generator& generator, ElementType type, hooks::Random& random) {
  if (!elements.empty() && !can_hold(type, static_cast<double>(elements.size() - 1))) {
    throw Error(
        fmt::format("{}: the type {} cannot hold {} indices", generator.location, name_of(type), elements.size()));
  }
  for (std::size_t i = 0; i < elements.size(); ++i) {
    elements[i] = static_cast<T>(i);
    std::swap(elements[i], elements[random.integer(0, static_cast<std::int64_t>(i))]);
  }
}

template <class T>
void fill_formula(std::vector<T>& elements, const expression::Expression& formula, ElementType type,
                  std::size_t columns, const expression::Variables& variables) {
  expression::Variables used;
  for (const std::string& name : formula.names()) {
    if (const auto found = variables.find(name); found != variables.end()) used.insert(*found);
  }
  if (used.size() == formula.names().size()) {
    std::fill(elements.begin(), elements.end(), static_cast<T>(checked_value(formula, type, used)));
    return;
  }
  // If the lab has a variable called `i`, `row` or `column`, the name means that variable.
  double unused = 0;
  const auto slot = [&](const char* name) { return variables.contains(name) ? &unused : &used[name]; };
  double *index = slot("i"), *row = slot("row"), *column = slot("column");
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const std::size_t whole_rows = i / columns;
    *index = static_cast<double>(i);
    *row = static_cast<double>(whole_rows);
    *column = static_cast<double>(i % columns);
    elements[i] = static_cast<T>(checked_value(formula, type, used));
  }
}

/// Exact for 64-bit integers too.
bool parse_element(std::string_view word, ElementType type, std::byte* element) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const auto parse_as = [&](auto& value) {
    const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), value);
    return problem == std::errc{} && end == word.data() + word.size();
  };
  const bool exact = with_type(type, [&](auto value) {
    bool parsed = false;
    if constexpr (std::is_arithmetic_v<decltype(value)>) parsed = type != ElementType::boolean && parse_as(value);
    store_element(element, 0, value);
    return parsed;
  });
  if (exact) return true;
  double number = 0;
  if (!parse_as(number) || !can_hold(type, number)) return false;
  store_number(type, element, number);
  return true;
}

Bytes elements_of_text(const std::filesystem::path& file, ElementType type) {
  std::string text(without_byte_order_mark(read_file(file)));
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream lines(text);
  Bytes elements;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word; words >> word;) {
      elements.resize(elements.size() + size_of(type));
      if (parse_element(word, type, &elements[elements.size() - size_of(type)])) continue;
      throw Error(fmt::format("{}:{}: `{}` is not a value of the type {}; separate numbers with spaces or commas",
                              file.string(), number, word.substr(0, 40), name_of(type)));
    }
  }
  return elements;
}

Bytes bytes_at(const void* first, std::size_t count) {
  return {static_cast<const std::byte*>(first), static_cast<const std::byte*>(first) + count};
}

}  // namespace

hooks::Random random_for(std::uint64_t seed, const std::vector<std::string>& names) {
  hooks::Random random{seed};
  for (const std::string& name : names) {
    for (const unsigned char letter : name) random.state = random.bits() ^ letter;
    random.state = random.bits();
  }
  return random;
}

double generate_value(const Generator& generator, ElementType type, const expression::Variables& variables,
                      hooks::Random random) {
  if (generator.kind == Generator::Kind::formula) return checked_value(generator.operands[0], type, variables);
  return interval_of(generator, type, variables).draw(random);
}

Bytes generate_elements(const Generator& generator, ElementType type, std::size_t rows, std::size_t columns,
                        const expression::Variables& variables, hooks::Random random) {
  return with_type(type, [&](auto zero) {
    using T = decltype(zero);
    std::vector<T> elements(rows * columns);
    if (generator.kind == Generator::Kind::formula) {
      fill_formula(elements, generator.operands[0], type, columns, variables);
    } else if (generator.kind == Generator::Kind::normal) {
      fill_normal(elements, generator, type, variables, random);
    } else if (generator.kind == Generator::Kind::permutation) {
      fill_permutation(elements, generator, type, random);
    } else {
      const Interval interval = interval_of(generator, type, variables);
      for (T& element : elements) element = static_cast<T>(interval.draw(random));
      if (generator.kind == Generator::Kind::sorted) std::sort(elements.begin(), elements.end());
    }
    return bytes_at(elements.data(), elements.size() * sizeof(T));
  });
}

Bytes listed_elements(const Generator& generator, ElementType type) {
  if (generator.kind == Generator::Kind::text_file) return elements_of_text(generator.file, type);
  if (generator.kind == Generator::Kind::binary_file) {
    const std::string bytes = read_file(generator.file);
    if (bytes.size() % size_of(type) == 0) return bytes_at(bytes.data(), bytes.size());
    throw Error(fmt::format("{}: the {} bytes of {} are not a whole number of {} elements", generator.location,
                            bytes.size(), generator.file.string(), name_of(type)));
  }
  Bytes elements(generator.operands.size() * size_of(type));
  for (std::size_t i = 0; i < generator.operands.size(); ++i) {
    store_number(type, &elements[i * size_of(type)], checked_value(generator.operands[i], type, {}));
  }
  return elements;
}

}  // namespace cudalab::lab
