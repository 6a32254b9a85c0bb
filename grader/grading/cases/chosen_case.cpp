#include "grader/grading/cases/chosen_case.hpp"

#include <algorithm>

#include "framework/support/error.hpp"
#include "framework/support/parallel.hpp"
#include "grader/grading/cases/own_case.hpp"
#include "grader/lab/glue.hpp"

namespace cudalab::grading {
namespace {

std::vector<const lab::CaseSpec*> candidates(const lab::Lab& lab, const CaseChoice& choice) {
  if (!choice.settings.empty()) return {&lab.cases.back()};
  if (!choice.name.empty()) return {&visible_case(lab, choice.name)};
  std::vector<const lab::CaseSpec*> specs;
  for (const lab::CaseSpec& spec : lab.cases) {
    if (spec.is_visible()) specs.push_back(&spec);
  }
  if (specs.empty()) throw Error("all cases of " + lab.id + " are hidden");
  return specs;
}

/// The smallest first.
std::vector<lab::CaseData> prepared_cases(const ChosenCase& chosen, const CaseChoice& choice, const Machine& machine) {
  const std::vector<const lab::CaseSpec*> specs = candidates(*chosen.lab, choice);
  std::vector<lab::CaseData> cases(specs.size());
  parallel_for(specs.size(), [&](std::size_t i) {
    cases[i] = chosen.code->prepare(*specs[i], machine.options().seed, machine.limits_for(*chosen.lab));
  });
  std::stable_sort(cases.begin(), cases.end(), [](const auto& a, const auto& b) { return a.bytes() < b.bytes(); });
  if (choice.suits && std::ranges::any_of(cases, choice.suits)) std::erase_if(cases, std::not_fn(choice.suits));
  return cases;
}

bool shows_a_mistake(const CaseVerdict& verdict) {
  return verdict.output().state != Judgement::State::holds || has_severity(verdict.findings, Severity::error);
}

/// In the first part that has a mistake on a case that suits, or else in the first part that suits.
ChosenCase choose_among_parts(const lab::Submission& submission, const CaseChoice& choice, const Machine& machine) {
  if (!choice.name.empty()) visible_case(*submission.lab, choice.name);
  const auto rank = [&](const ChosenCase& chosen) {
    return std::pair(!choice.suits || choice.suits(chosen.data), shows_a_mistake(chosen.verdict));
  };
  std::vector<ChosenCase> found;
  for (const lab::Lab& part : submission.lab->parts) {
    if (!choice.name.empty() && part.find_case(choice.name) == nullptr) continue;
    found.push_back(choose_case({.lab = &part, .files = submission.files}, choice, machine));
    if (rank(found.back()) == std::pair(true, true)) break;
  }
  return std::move(*std::ranges::max_element(found, {}, rank));
}

}  // namespace

ChosenCase choose_case(const lab::Submission& submission, const CaseChoice& choice, const Machine& machine) {
  const lab::Lab& original = *submission.lab;
  if (!original.fault.empty()) throw Error(original.fault);
  if (submission.state != lab::Submission::State::found) throw Error(submission.problem);
  if (!original.parts.empty() && choice.settings.empty()) return choose_among_parts(submission, choice, machine);
  ChosenCase chosen{.submission = submission};
  chosen.lab = std::make_unique<const lab::Lab>(
      choice.settings.empty() ? original : with_own_case(original, choice.settings, choice.name));
  const lab::Lab& lab = *(chosen.submission.lab = chosen.lab.get());

  std::vector<lab::CaseData> cases;
  side_by_side({[&] { chosen.build = machine.build(chosen.submission, compile::Target::emulator); },
                [&] {
                  chosen.code = std::make_unique<const lab::LabCode>(lab);
                  cases = prepared_cases(chosen, choice, machine);
                }});
  if (const auto mistake = lab::declaration_mistake(lab, chosen.build)) throw Error(*mistake);
  if (!chosen.build.succeeded) throw Error("the code does not compile:\n" + chosen.build.output);

  for (lab::CaseData& data : cases) {
    RunSetting setting;
    if (choice.inquiry) setting.inquiry = choice.inquiry(data);
    backends::RunOutcome outcome = machine.run(lab, chosen.build, data, setting);
    CaseVerdict verdict = judge_run(lab, *chosen.code, chosen.build, data, outcome);
    const bool fails = shows_a_mistake(verdict);
    if (fails || &data == &cases.front()) {
      chosen.data = std::move(data);
      chosen.outcome = std::move(outcome);
      chosen.verdict = std::move(verdict);
    }
    if (fails) break;
  }
  return chosen;
}

}  // namespace cudalab::grading
