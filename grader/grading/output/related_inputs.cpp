// Finds which inputs an output element depends on, by changing inputs and running the reference again.
//
// The candidates are the input elements at the output element's own position. They are shown only if changing all the
// other input elements leaves the expected value as it is, and then only those whose own change matters.
// Changed inputs may be invalid, as with indices, and crash the reference. Then nothing is shown.
#include "grader/grading/output/related_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "framework/support/error.hpp"

namespace cudalab::grading {
namespace {

/// An input with up to this many elements for each element of the output, such as x,y pairs, can be shown beside it.
constexpr std::size_t kWidestInputShown = 4;

/// The indices from `begin` up to, but not including, `end`.
struct IndexRange {
  std::size_t begin = 0, end = 0;
};

IndexRange candidates_in(const lab::ArrayData& input, const lab::ArrayData& output, std::size_t index) {
  const std::size_t width = input.count() / output.count();
  const bool is_alike = input.count() % output.count() == 0 && width <= kWidestInputShown;
  return input.spec->is_input() && is_alike ? IndexRange{index * width, (index + 1) * width} : IndexRange{};
}

/// Moves each of these elements halfway to the far end of the array's values, so that it stays in their range.
void change_elements(lab::ArrayData& input, std::initializer_list<IndexRange> ranges) {
  const lab::ElementType type = input.spec->element;
  double lowest = HUGE_VAL, highest = -HUGE_VAL;
  for (std::size_t i = 0; i < input.count(); ++i) {
    const double value = lab::load_number(type, &input.before[input.offset(i)]);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  for (const IndexRange& range : ranges) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      std::byte* const element = &input.before[input.offset(i)];
      const double value = lab::load_number(type, element);
      const bool moves_up = highest - value > value - lowest;
      double changed = (value + (moves_up ? highest : lowest)) / 2;
      if (!lab::is_floating(type)) changed = moves_up ? std::ceil(changed) : std::floor(changed);
      if (changed == value) changed = value > 0 ? value - 1 : value + 1;
      if (lab::can_hold(type, changed)) lab::store_number(type, element, changed);
    }
  }
}

}  // namespace

std::string related_inputs(const lab::LabCode& code, const lab::CaseData& data, const lab::ArrayData& output,
                           std::size_t index) try {
  const auto has_candidates = [&](const lab::ArrayData& input) { return candidates_in(input, output, index).end > 0; };
  if (std::ranges::none_of(data.arrays, has_candidates)) return {};
  const auto changes_the_element = [&](lab::CaseData& changed) {
    code.run_reference(changed);
    const lab::Bytes& expected = changed.arrays[&output - data.arrays.data()].expected;
    const std::size_t offset = output.offset(index);
    return std::memcmp(&expected[offset], &output.expected[offset], lab::size_of(output.spec->element)) != 0;
  };

  lab::CaseData others_changed = data;
  for (lab::ArrayData& input : others_changed.arrays) {
    const IndexRange kept = candidates_in(input, output, index);
    if (input.spec->is_input()) change_elements(input, {{0, kept.begin}, {kept.end, input.count()}});
  }
  if (changes_the_element(others_changed)) return {};

  std::string text;
  for (const lab::ArrayData& input : data.arrays) {
    const IndexRange candidates = candidates_in(input, output, index);
    for (std::size_t i = candidates.begin; i < candidates.end; ++i) {
      lab::CaseData one_changed = data;
      change_elements(one_changed.arrays[&input - data.arrays.data()], {{i, i + 1}});
      if (!changes_the_element(one_changed)) continue;
      text += fmt::format("{}{} {} {}", text.empty() ? "" : ", ", input.element_name(i),
                          &input == &output ? "was" : "=", input.element_text(input.before, i));
    }
  }
  return text;
} catch (const Error&) {
  return {};
}

}  // namespace cudalab::grading
