#include "grader/grading/cases/why.hpp"

#include <algorithm>

#include "framework/support/error.hpp"
#include "grader/grading/cases/element_question.hpp"
#include "grader/grading/cases/own_case.hpp"

namespace cudalab::grading {
namespace {

/// The first wrong element. If only a result or printed text is wrong, it probably came with the last download.
protocol::ElementName element_to_blame(const ChosenCase& chosen) {
  const Judgement& output = chosen.verdict.output();
  if (!output.shown.indices.empty())
    return name_of_element(chosen.data.arrays.at(output.shown.array), output.shown.indices.front());
  if (output.state == Judgement::State::fails && chosen.verdict.returned) return {};
  if (!chosen.verdict.returned)
    throw Error("the run did not reach its end, so it has no output; `cudalab grade " + chosen.lab->id + "` says why");
  const auto array =
      std::ranges::find_if(chosen.data.arrays, [](const lab::ArrayData& each) { return each.spec->is_output(); });
  throw Error("no element is wrong, so name the one that you want, as in `cudalab why " + chosen.lab->id + " '" +
              (array == chosen.data.arrays.end() ? "d_out[0]" : array->element_name(0)) + "'`");
}

}  // namespace

WhyResult why_result(backends::RunOutcome outcome, const compile::Build& build) {
  if (outcome.explanation.lineages.empty()) {
    throw Error("the emulator stopped before it could answer" +
                (outcome.trace.findings.empty() ? "" : ": " + outcome.trace.findings.back().message));
  }
  if (const std::string& problem = outcome.explanation.lineages.front().problem; !problem.empty()) throw Error(problem);
  WhyResult result{.explanation = std::move(outcome.explanation), .findings = std::move(outcome.trace.findings)};
  result.sources = sources_of(build);
  return result;
}

WhyResult ask_why(const lab::Submission& submission, CaseChoice choice, const WhyQuestion& question,
                  const Machine& machine) {
  const auto inquiry_for = [&](const lab::CaseData& data, protocol::ElementName element) {
    protocol::Inquiry inquiry = inquiry_about(data);
    inquiry.elements = {std::move(element)};
    inquiry.type = question.type;
    inquiry.before_launch = question.before_launch;
    return inquiry;
  };
  if (!question.element.empty()) {
    choice.suits = [&](const lab::CaseData& data) {
      return lab_element(data, parse_element(question.element, data.variables)).has_value();
    };
    choice.inquiry = [&](const lab::CaseData& data) {
      return inquiry_for(data, parse_element(question.element, data.variables));
    };
  }
  ChosenCase chosen = choose_case(submission, choice, machine);
  const protocol::Inquiry inquiry =
      choice.inquiry ? choice.inquiry(chosen.data) : inquiry_for(chosen.data, element_to_blame(chosen));
  if (!choice.inquiry) chosen.outcome = machine.run(*chosen.lab, chosen.build, chosen.data, {.inquiry = inquiry});
  add_final_values(chosen.data, inquiry, chosen.outcome);

  WhyResult result = why_result(std::move(chosen.outcome), chosen.build);
  result.case_name = chosen.data.spec->name;
  result.numbers = chosen.verdict.numbers;
  result.findings = chosen.verdict.findings;
  const std::optional<LabElement> element = lab_element(chosen.data, inquiry.elements.front());
  if (element && element->array->spec->is_output() && chosen.lab->compare_hook.empty() && !question.before_launch &&
      question.type.empty()) {
    result.expected = element->array->element_text(element->array->expected, element->index);
  }
  return result;
}

}  // namespace cudalab::grading
