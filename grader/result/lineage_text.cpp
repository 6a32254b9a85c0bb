#include "grader/result/lineage_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab {
namespace {

using protocol::Link;
using protocol::Step;
using protocol::TracedElement;

std::string inputs_text(const Step& step) {
  constexpr std::size_t kMostWithValues = 4;
  if (!step.thread) return {};
  if (step.inputs.empty()) return ", from no element of global memory";
  std::vector<const TracedElement*> elements;
  std::vector<std::string> values;
  for (const Link& input : step.inputs) {
    elements.push_back(&input.element);
    values.push_back(with_value(input.element));
  }
  if (elements.size() <= kMostWithValues) return ", from " + listed(values);
  return fmt::format(", from {}: {}", counted(elements.size() + step.inputs_left_out, "element"),
                     elements_text(elements));
}

FindingLocation write_text(const Step& step) {
  return {step.at, fmt::format("{} wrote {}{}", writer_text(step), with_value(step.element), inputs_text(step))};
}

}  // namespace

std::string coordinates_text(const std::array<std::uint32_t, 3>& at, const Dim3& size) {
  if (size.z > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  return size.y > 1 ? fmt::format("({}, {})", at[0], at[1]) : fmt::to_string(at[0]);
}

std::string with_value(const TracedElement& element) {
  return element.bits ? element.label + " = " + value_text(element) : element.label;
}

std::string elements_text(std::span<const TracedElement* const> elements) {
  constexpr std::size_t kMostRuns = 6;
  std::vector<std::string> runs;
  while (!elements.empty() && runs.size() < kMostRuns) {
    const TracedElement& first = *elements.front();
    const std::uint64_t step = elements.size() > 1 ? elements[1]->index - first.index : 0;
    std::size_t count = 1;
    while (count < elements.size() && step != 0 && elements[count]->array == first.array &&
           elements[count]->field == first.field && elements[count]->index == first.index + count * step) {
      ++count;
    }
    if (count < 3) count = 1;
    runs.push_back(count == 1 ? first.label : first.label + " to " + elements[count - 1]->label);
    if (count > 1 && step > 1) runs.back() += fmt::format(" in steps of {}", step);
    elements = elements.subspan(count);
  }
  if (!elements.empty()) runs.push_back(fmt::format("{} more", elements.size()));
  return listed(runs);
}

std::string writer_text(const Step& step) {
  switch (step.kind) {
    case Step::Kind::kernel:
      if (!step.thread) return fmt::format("the kernel `{}`", step.name);
      return fmt::format("thread {} of block {} in the kernel `{}`", coordinates_text(step.thread->thread, step.block),
                         coordinates_text(step.thread->block, step.grid), step.name);
    case Step::Kind::upload:
      return "the upload";
    case Step::Kind::download:
      return "the download";
    case Step::Kind::copy:
      return "the copy";
    case Step::Kind::host:
      return "host code";
    default:
      return step.name.empty() ? "the memset" : "`" + step.name + "`";
  }
}

std::string origin_text(const Link& link) {
  const std::string& label = link.element.label;
  switch (link.origin) {
    case Link::Origin::given:
      return label + " still had the value that it started with";
    case Link::Origin::host:
      return "no kernel or copy wrote " + label;
    case Link::Origin::unwritten:
      return "nothing wrote " + label;
    default:
      return label + " was not followed further";
  }
}

std::vector<FindingLocation> first_steps(const protocol::Explanation& explanation, const protocol::Lineage& lineage) {
  if (!lineage.problem.empty()) return {};
  const Step* const last = explanation.step_of(lineage.value);
  if (last != nullptr && last->element.bits && last->element.bits != lineage.value.element.bits) {
    return {{last->at, fmt::format("{} wrote {}, and host code changed it after that", writer_text(*last),
                                   with_value(last->element))}};
  }
  const Link& source = explanation.before_copies(lineage.value);
  const Step* const maker = explanation.step_of(source);
  std::vector<FindingLocation> steps;
  if (&source != &lineage.value && (maker != nullptr || source.origin != Link::Origin::not_followed)) {
    steps.push_back({{}, fmt::format("{} is a copy of {}", lineage.value.element.label, source.element.label)});
  }
  if (maker != nullptr) steps.push_back(write_text(*maker));
  if (maker == nullptr && (!steps.empty() || !lineage.neighbours.empty())) steps.push_back({{}, origin_text(source)});
  for (const Link& neighbour : lineage.neighbours) {
    const Step* const near = explanation.step_of(explanation.before_copies(neighbour));
    if (near == nullptr) continue;
    steps.push_back({near->at, fmt::format("{} wrote its neighbour {}", writer_text(*near), near->element.label)});
  }
  return steps;
}

}  // namespace cudalab
