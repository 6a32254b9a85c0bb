#include "grader/grading/wrong_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/grading/comparison.hpp"
#include "grader/grading/pattern.hpp"

namespace cudalab::grading {
namespace {

constexpr std::size_t kDifferencesShown = 3;
/// An input with up to this many elements for each of the output's, such as x,y pairs, is shown beside it.
constexpr std::size_t kWidestInputShown = 4;

std::string element_name(const lab::ArrayData& array, std::size_t index) {
  if (array.spec->size.size() == 1) return fmt::format("{}[{}]", array.spec->name, index);
  return fmt::format("{}[{}][{}]", array.spec->name, index / array.columns, index % array.columns);
}

std::string element_text(const lab::ArrayData& array, const lab::Bytes& bytes, std::size_t index) {
  return lab::show_element(array.spec->element, &bytes[array.offset(index)]);
}

/// The inputs that lie where the output's element does.
std::string inputs_at(const lab::CaseData& data, const lab::ArrayData& output, std::size_t index) {
  std::string text;
  for (const lab::ArrayData& input : data.arrays) {
    const std::size_t width = input.columns / output.columns;
    if (!input.spec->is_input() || input.rows != output.rows || input.columns % output.columns != 0 ||
        width > kWidestInputShown) {
      continue;
    }
    for (std::size_t i = index * width; i < (index + 1) * width; ++i) {
      text += fmt::format("{}{} {} {}", text.empty() ? "" : ", ", element_name(input, i),
                          &input == &output ? "was" : "=", element_text(input, input.before, i));
    }
  }
  return text.empty() ? text : fmt::format("  ({})", text);
}

std::string margin_text(const lab::Margin& margin) {
  std::vector<std::string> parts;
  if (margin.absolute != 0) parts.push_back(fmt::format("{:g} absolute", margin.absolute));
  if (margin.relative != 0) parts.push_back(fmt::format("{:g} relative", margin.relative));
  return parts.empty() ? "" : "\nthe tolerance is " + listed(parts, "plus");
}

std::string explain_array(const lab::CaseData& data, const WrongElements& wrong) {
  const lab::ArrayData& array = wrong.array;
  std::string text = describe_pattern(wrong);
  bool shows_a_value = false;
  for (std::size_t i = 0; i < std::min(wrong.indices.size(), kDifferencesShown); ++i) {
    const std::size_t index = wrong.indices[i];
    const bool is_unwritten = !array.spec->is_input() && wrong.is_untouched(index);
    shows_a_value = shows_a_value || !is_unwritten;
    text += fmt::format("\n{} is {}, expected {}{}", element_name(array, index),
                        is_unwritten ? "unwritten" : element_text(array, wrong.got, index),
                        element_text(array, array.expected, index), inputs_at(data, array, index));
  }
  return shows_a_value ? text + margin_text(array.margin) : text;
}

std::optional<std::string> wrong_result(const lab::Lab& lab, const lab::Signature& signature, const lab::CaseData& data,
                                        const lab::Bytes& got) {
  if (!signature.returns || !lab.compares_result) return std::nullopt;
  const lab::ElementType type = *signature.returns;
  const std::byte* expected = data.expected_result.data();
  const bool is_right = lab::is_floating(type)
                            ? data.margin.accepts(lab::load_number(type, got.data()), lab::load_number(type, expected))
                            : std::equal(expected, expected + lab::size_of(type), got.data());
  if (is_right) return std::nullopt;
  return fmt::format("`{}` returned {}, expected {}{}", signature.name, lab::show_element(type, got.data()),
                     lab::show_element(type, expected), margin_text(data.margin));
}

}  // namespace

std::optional<std::string> changed_input(const lab::CaseData& data, const backends::RunOutcome& outcome) {
  for (const lab::ArrayData& array : data.arrays) {
    if (array.spec->direction != lab::Direction::in) continue;
    const lab::Bytes& after = outcome.arrays.at(array.spec->parameter);
    const std::vector<std::size_t> changed = differing_elements(array, after, array.before, {});
    if (changed.empty()) continue;
    const std::size_t first = changed.front();
    return fmt::format("`{}` is an input, but {} of it changed\n{} is {}, and was {}", array.spec->name,
                       counted(changed.size(), "element"), element_name(array, first),
                       element_text(array, after, first), element_text(array, array.before, first));
  }
  return std::nullopt;
}

std::optional<std::string> wrong_output(const lab::Lab& lab, const lab::CaseData& data,
                                        const backends::RunOutcome& outcome) {
  if (!lab.signature) {
    std::optional<std::string> difference = printed_difference(outcome.out, data.expected_printed, data.margin);
    if (difference && outcome.output_cut_short) {
      *difference += "\nthe program printed more than the limit `output_bytes` allows, so the rest was dropped";
    }
    return difference;
  }
  for (const lab::ArrayData& array : data.arrays) {
    if (!array.spec->is_output()) continue;
    const lab::Bytes& got = outcome.arrays.at(array.spec->parameter);
    const WrongElements wrong{array, got, differing_elements(array, got, array.expected, array.margin)};
    if (!wrong.indices.empty()) return explain_array(data, wrong);
  }
  return wrong_result(lab, *lab.signature, data, outcome.returned);
}

}  // namespace cudalab::grading
