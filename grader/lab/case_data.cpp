#include "grader/lab/case_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"
#include "grader/lab/generator.hpp"

namespace cudalab::lab {
namespace {

constexpr std::uint64_t kLargestArrayBytes = 4ULL << 30;

/// For floating point it is a signalling NaN. Arithmetic changes the bits of one, so an output that was only added to
/// can be told from an output that was never written.
template <class T>
T poison() {
  if constexpr (std::numeric_limits<T>::is_integer) return static_cast<T>(0xA5A5A5A5A5A5A5A5);
  return std::numeric_limits<T>::signaling_NaN();
}

Bytes poisoned(ElementType type, std::size_t size) {
  Bytes bytes(size);
  with_type(type, [&](auto zero) {
    const auto value = poison<decltype(zero)>();
    for (std::size_t i = 0; i < size / sizeof value; ++i) store_element(bytes.data(), i, value);
  });
  return bytes;
}

class CaseMaker {
 public:
  CaseMaker(const Lab& lab, const CaseSpec& spec, std::uint64_t seed, const Limits& limits)
      : lab_(lab), spec_(spec), seed_(seed), limits_(limits) {}

  CaseData make(const InputsHook& inputs_hook) {
    settle_variables();
    refuse_oversized_arrays();
    for (const ArraySpec& array : lab_.arrays) {
      const Generator* values = values_of(array);
      if (values == nullptr || !values->decides_size() || values->kind == Generator::Kind::hook) continue;
      accept_elements(array, listed_elements(*values, array.element));
    }
    settle_variables();
    refuse_oversized_arrays();
    if (!lab_.inputs_hook.empty()) ask_hook(inputs_hook);
    refuse_oversized_arrays();
    CaseData data{&spec_, random("(hooks)"), variables_};
    for (const ArraySpec& array : lab_.arrays) data.arrays.push_back(make_array(array));
    const bool is_exact = lab_.signature && !is_floating(lab_.signature->returns.value_or(ElementType::i32));
    if (!is_exact) data.margin = margin_of(lab_.tolerance);
    return data;
  }

 private:
  hooks::Random random(const std::string& name) const { return random_for(seed_, {lab_.id, spec_.name, name}); }

  const Generator* values_of(const ArraySpec& array) const {
    return array.is_input() ? &spec_.values.at(array.name) : nullptr;
  }

  ElementType type_of(const std::string& variable) const {
    if (!lab_.signature) return ElementType::f64;
    for (const Parameter& parameter : lab_.signature->parameters) {
      if (parameter.name == variable) return parameter.element;
    }
    return ElementType::f64;
  }

  void set_variable(const std::string& name, double value) {
    if (!can_hold(type_of(name), value)) {
      fail(fmt::format("`{}` cannot be {}, because its type is {}", name, value, name_of(type_of(name))));
    }
    variables_[name] = value;
  }

  void accept_elements(const ArraySpec& array, Bytes elements) {
    const std::string& size = array.size.front().text();
    const bool has_no_value = std::count(lab_.variables.begin(), lab_.variables.end(), size) > 0 &&
                              !spec_.variables.contains(size) && !variables_.contains(size);
    const std::size_t count = elements.size() / size_of(array.element);
    if (array.size.size() == 1 && has_no_value) set_variable(size, static_cast<double>(count));
    given_[array.name] = std::move(elements);
  }

  bool can_evaluate(const expression::Expression& expression) const {
    return std::ranges::all_of(expression.names(), [&](const std::string& name) { return variables_.contains(name); });
  }

  bool can_evaluate(const std::vector<expression::Expression>& expressions) const {
    return std::ranges::all_of(expressions, [&](const auto& expression) { return can_evaluate(expression); });
  }

  bool is_ready(const Generator& generator) const {
    return generator.kind != Generator::Kind::hook && can_evaluate(generator.operands);
  }

  /// The size of an array, or 0 while that depends on something that is not known yet.
  std::uint64_t known_bytes(const ArraySpec& spec) const {
    if (can_evaluate(spec.size) && (!spec.pitch || can_evaluate(*spec.pitch))) {
      const ArrayData array = shape_of(spec);
      return array.rows * array.pitch;
    }
    const Generator* values = values_of(spec);
    return values != nullptr && values->kind == Generator::Kind::binary_file ? std::filesystem::file_size(values->file)
                                                                             : 0;
  }

  /// It is called again whenever more sizes have become known, so that it comes before each large allocation.
  void refuse_oversized_arrays() const {
    std::uint64_t on_device = 0, on_host = 0;
    for (const ArraySpec& array : lab_.arrays) {
      (array.memory == MemoryKind::device ? on_device : on_host) += known_bytes(array);
    }
    // A GPU has its own amount of memory. Its process holds a copy of each device array in host memory.
    if (spec_.gpu_only) on_host += std::exchange(on_device, 0);
    const auto refuse = [&](std::uint64_t bytes, std::uint64_t limit, std::string_view memory) {
      if (bytes <= limit) return;
      fail(
          fmt::format("the arrays of {0} need {1} {2} memory, but the limit `{2}_memory_bytes` is {3}; make the "
                      "case smaller, or raise the limit under `limits`",
                      describe(spec_), spec_.hidden ? "too much" : amount_of(bytes) + " of", memory, amount_of(limit)));
    };
    refuse(on_device, limits_.device_memory_bytes, "device");
    refuse(on_host, limits_.host_memory_bytes, "host");
  }

  /// Gives a value to each variable whose expression uses only variables that have values.
  void settle_variables() {
    for (bool progress = true; progress;) {
      progress = false;
      for (const auto& [name, generator] : spec_.variables) {
        if (variables_.contains(name) || !is_ready(generator)) continue;
        variables_[name] = generate_value(generator, type_of(name), variables_, random(name));
        progress = true;
      }
    }
  }

  void ask_hook(const InputsHook& inputs_hook) {
    hooks::Case test{spec_.name, random("(inputs)"), {variables_.begin(), variables_.end()}};
    inputs_hook(test);
    for (const auto& [name, generator] : spec_.variables) {
      if (generator.kind != Generator::Kind::hook) continue;
      if (!test.variables.contains(name))
        fail(fmt::format("the hook `{}` gave the variable `{}` no value", lab_.inputs_hook, name));
      set_variable(name, test.variables[name]);
    }
    for (const ArraySpec& array : lab_.arrays) {
      if (!array.is_input() || values_of(array)->kind != Generator::Kind::hook) continue;
      hooks::Arrays::Array& made = test.inputs.by_name[array.name];
      if (made.element_size != size_of(array.element) || made.floating != is_floating(array.element)) {
        fail(fmt::format("`{}` must set `{}` to a vector of {}", lab_.inputs_hook, array.name, name_of(array.element)));
      }
      accept_elements(array, std::move(made.bytes));
    }
    settle_variables();
  }

  Margin margin_of(const Tolerance& tolerance) const {
    Margin margin;
    if (tolerance.absolute) {
      margin.absolute = tolerance.absolute->evaluate(variables_);
      if (margin.absolute < 0) tolerance.absolute->fail("a tolerance cannot be negative");
    }
    if (tolerance.relative) {
      margin.relative = tolerance.relative->evaluate(variables_);
      if (margin.relative < 0 || margin.relative >= 1)
        tolerance.relative->fail("`relative` must be at least 0 and less than 1");
    }
    return margin;
  }

  ArrayData shape_of(const ArraySpec& spec) const {
    const std::size_t element = size_of(spec.element);
    ArrayData array{&spec};
    array.columns = evaluate_count(spec.size.back(), variables_, 0, kLargestArrayBytes / element);
    array.pitch = array.columns * element;
    if (spec.pitch) {
      array.pitch = evaluate_count(*spec.pitch, variables_, array.pitch, kLargestArrayBytes);
      if (array.pitch % element != 0)
        spec.pitch->fail(fmt::format("the pitch must be a multiple of {} bytes, the size of an element", element));
    }
    if (spec.size.size() == 2) {
      array.rows =
          evaluate_count(spec.size.front(), variables_, 0, kLargestArrayBytes / std::max(array.pitch, element));
    }
    return array;
  }

  Bytes elements_of(const ArrayData& array) {
    const ArraySpec& spec = *array.spec;
    const Generator& values = *values_of(spec);
    if (!values.decides_size()) {
      return generate_elements(values, spec.element, array.rows, array.columns, variables_, random(spec.name));
    }
    const std::size_t count = given_[spec.name].size() / size_of(spec.element);
    if (count != array.count()) {
      fail(fmt::format("`{}` is given {} elements, but its size is {}", spec.name, count, array.count()));
    }
    return std::move(given_[spec.name]);
  }

  ArrayData make_array(const ArraySpec& spec) {
    ArrayData array = shape_of(spec);
    array.margin = margin_of(spec.tolerance);
    const std::size_t row_bytes = array.columns * size_of(spec.element);
    if (spec.is_input() && array.pitch == row_bytes) {
      array.before = elements_of(array);
      return array;
    }
    array.before = poisoned(spec.element, array.rows * array.pitch);
    if (!spec.is_input()) return array;
    const Bytes elements = elements_of(array);
    for (std::size_t row = 0; row < array.rows; ++row) {
      std::copy_n(elements.data() + row * row_bytes, row_bytes, array.before.data() + row * array.pitch);
    }
    return array;
  }

  [[noreturn]] void fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", spec_.location, cause)); }

  const Lab& lab_;
  const CaseSpec& spec_;
  std::uint64_t seed_;
  const Limits& limits_;
  expression::Variables variables_;
  std::map<std::string, Bytes> given_;  ///< The elements of arrays that decide their own size.
};

}  // namespace

double ArrayData::typical_magnitude() const {
  // An odd step, so that the sample does not stay in a few columns of a matrix whose width is a power of two.
  constexpr std::size_t kLargestSample = 10'000;
  const std::size_t step = count() / kLargestSample | 1;
  std::vector<double> sample;
  for (std::size_t i = 0; i < count(); i += step) {
    const double magnitude = std::fabs(load_number(spec->element, &expected[offset(i)]));
    if (magnitude > 0 && std::isfinite(magnitude)) sample.push_back(magnitude);
  }
  if (sample.empty()) return 0;
  const auto median = sample.begin() + (std::ssize(sample) - 1) / 2;
  std::nth_element(sample.begin(), median, sample.end());
  return *median;
}

std::string ArrayData::element_name(std::size_t index) const {
  if (spec->size.size() == 1) return fmt::format("{}[{}]", spec->name, index);
  return fmt::format("{}[{}][{}]", spec->name, index / columns, index % columns);
}

std::string ArrayData::element_text(const Bytes& bytes, std::size_t index) const {
  return show_element(spec->element, &bytes[offset(index)]);
}

std::size_t CaseData::bytes() const {
  std::size_t total = spec->input.size() + expected_printed.size();
  for (const ArrayData& array : arrays) total += array.before.size();
  return total;
}

CaseData make_case(const Lab& lab, const CaseSpec& spec, std::uint64_t seed, const Limits& limits,
                   const InputsHook& inputs_hook) {
  return CaseMaker(lab, spec, seed, limits).make(inputs_hook);
}

void keep_poison_wrong(ArrayData& array) {
  if (array.spec->direction != Direction::out) return;
  with_type(array.spec->element, [&](auto zero) {
    using T = decltype(zero);
    const auto value = static_cast<double>(poison<T>());
    const auto other = static_cast<T>(0x25A5A5A5A5A5A5A5 >> (64 - 8 * sizeof(T)));
    for (std::size_t i = 0; i < array.expected.size() / sizeof(T); ++i) {
      const auto expected = static_cast<double>(load_element<T>(array.expected.data(), i));
      if (array.margin.accepts(value, expected)) store_element(array.before.data(), i, other);
    }
  });
}

std::uint64_t evaluate_count(const expression::Expression& expression, const expression::Variables& variables,
                             std::uint64_t least, std::uint64_t most) {
  const double value = expression.evaluate(variables);
  if (value != std::floor(value))
    expression.fail(fmt::format("{} is not a whole number; use ceil_div or floor", value));
  if (value < static_cast<double>(least))
    expression.fail(fmt::format("the value is {}, but it must be at least {}", value, least));
  if (value > static_cast<double>(most))
    expression.fail(fmt::format("the value is {}, but the limit is {}", value, most));
  return static_cast<std::uint64_t>(value);
}

}  // namespace cudalab::lab
