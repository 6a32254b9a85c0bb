#include "grader/grading/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grader/grading/wrong_output.hpp"

namespace cudalab::grading {
namespace {

constexpr std::size_t kPrintedBytesKept = 64 << 10;

Judgement judgement_of(std::optional<rules::Breach> breach) {
  if (!breach) return {Judgement::State::holds};
  return {Judgement::State::fails, std::move(*breach)};
}

std::string case_numbers(const lab::Lab& lab, const lab::CaseData& data) {
  std::string text;
  if (!lab.signature) {
    for (const std::string& word : data.spec->arguments) text += (text.empty() ? "arguments: " : " ") + word;
    return text;
  }
  for (const lab::Parameter& parameter : lab.signature->parameters) {
    if (parameter.kind != lab::Parameter::Kind::scalar) continue;
    const double value = data.variables.at(parameter.name);
    const std::string shown = fmt::format(fmt::runtime(lab::is_floating(parameter.element) ? "{:g}" : "{:.0f}"), value);
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", parameter.name, shown);
  }
  return text;
}

class RunJudge {
 public:
  RunJudge(const lab::Lab& lab, const lab::LabCode& code, const lab::CaseData& data,
           const backends::RunOutcome& outcome)
      : lab_(lab),
        code_(code),
        data_(data),
        outcome_(outcome),
        subject_(lab.signature ? lab.signature->name : "main") {}

  bool returned() const { return outcome_.ending == backends::Ending::returned; }

  std::optional<rules::Breach> output_breach() const {
    if (!returned()) {
      const auto cause = is_measured() ? findings_breach() : std::nullopt;
      return rules::Breach{cause ? cause->message : fmt::format("there is none, as `{}` did not return", subject_)};
    }
    if (!lab_.signature && outcome_.exit_code != 0) {
      return rules::Breach{fmt::format("the program ended with status {}, not 0", outcome_.exit_code)};
    }
    std::optional<std::string> wrong = changed_input(data_, outcome_);
    if (!wrong && !lab_.compare_hook.empty()) return hook_breach(lab_.compare_hook);
    if (!wrong) wrong = wrong_output(lab_, data_, outcome_);
    return wrong ? std::optional(rules::Breach{*wrong}) : std::nullopt;
  }

  std::optional<rules::Breach> findings_breach() const {
    for (const Finding& finding : outcome_.trace.findings) {
      if (severity_of(finding) != Severity::error) continue;
      rules::Breach breach{fmt::format("{}: {}", name_of(finding.kind), finding.message)};
      for (const FindingLocation& location : finding.locations) {
        if (std::count(breach.lines.begin(), breach.lines.end(), location.at) == 0) breach.lines.push_back(location.at);
      }
      return breach;
    }
    if (returned()) return std::nullopt;
    return rules::Breach{
        fmt::format("the program ended with status {} before `{}` returned", outcome_.exit_code, subject_)};
  }

  std::optional<rules::Breach> hook_breach(const std::string& hook) const {
    std::string verdict = hook.empty() ? "" : code_.judge(hook, data_, outcome_);
    return verdict.empty() ? std::nullopt : std::optional(rules::Breach{std::move(verdict)});
  }

  bool is_measured() const { return outcome_.trace.clock == ClockKind::measured; }

  /// Judges the checks at these places, with all their rules at once: those share the order and the data flow.
  void judge_rules(const compile::Build& build, const std::vector<std::size_t>& places, CaseVerdict& verdict) const {
    std::vector<rules::Rule> all;
    for (const std::size_t place : places) {
      all.insert(all.end(), lab_.checks[place].rules.begin(), lab_.checks[place].rules.end());
    }
    const auto breaches = rules::apply_rules(all, {build, outcome_, data_.variables, arrays_for_rules()});
    auto next = breaches.begin();
    for (const std::size_t place : places) {
      const auto end = next + static_cast<std::ptrdiff_t>(lab_.checks[place].rules.size());
      const auto broken = std::find_if(next, end, [](const auto& breach) { return breach.has_value(); });
      verdict.judgements[place] = judgement_of(broken != end ? *broken : hook_breach(lab_.checks[place].hook));
      next = end;
    }
  }

 private:
  std::vector<rules::Array> arrays_for_rules() const {
    std::vector<rules::Array> arrays;
    arrays.reserve(data_.arrays.size());
    for (const lab::ArrayData& array : data_.arrays) {
      arrays.push_back({array.spec->name, lab::size_of(array.spec->element), array.spec->is_output(), array.before,
                        outcome_.arrays.at(array.spec->parameter)});
    }
    return arrays;
  }

  const lab::Lab& lab_;
  const lab::LabCode& code_;
  const lab::CaseData& data_;
  const backends::RunOutcome& outcome_;
  std::string subject_;
};

}  // namespace

bool CaseVerdict::fails() const {
  return std::any_of(judgements.begin(), judgements.end(),
                     [](const Judgement& judgement) { return judgement.state >= Judgement::State::fails; });
}

CaseVerdict judge_run(const lab::Lab& lab, const lab::LabCode& code, const compile::Build& build,
                      const lab::CaseData& data, const backends::RunOutcome& outcome) {
  using Kind = lab::CheckSpec::Kind;
  const RunJudge judge(lab, code, data, outcome);
  CaseVerdict verdict{data.spec, case_numbers(lab, data), std::vector<Judgement>(lab.checks.size()),
                      outcome.trace.findings, (outcome.out + outcome.err).substr(0, kPrintedBytesKept)};
  std::vector<std::size_t> ruled;
  for (std::size_t place = 0; place < lab.checks.size(); ++place) {
    const lab::CheckSpec& check = lab.checks[place];
    Judgement& judgement = verdict.judgements[place];
    if (check.kind == Kind::output) judgement = judgement_of(judge.output_breach());
    if (judge.is_measured() || (check.when && check.when->evaluate(data.variables) == 0)) continue;
    if (check.kind == Kind::findings) judgement = judgement_of(judge.findings_breach());
    if (check.kind == Kind::rules) {
      judgement.state = Judgement::State::unknown;
      ruled.push_back(place);
    }
  }
  if (judge.returned() && !ruled.empty()) judge.judge_rules(build, ruled, verdict);
  return verdict;
}

}  // namespace cudalab::grading
