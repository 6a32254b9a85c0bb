#include "grader/grading/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "framework/support/text.hpp"

namespace cudalab::grading {
namespace {

/// To a hundredth, rounded down so that a share is never all of the points.
double share_of(double points, double share) { return std::floor(points * share * 100 + 1e-6) / 100; }

const Finding* first_unsupported(const CaseVerdict& verdict) {
  const auto found = std::find_if(verdict.findings.begin(), verdict.findings.end(),
                                  [](const Finding& finding) { return finding.kind == FindingKind::unsupported; });
  return found == verdict.findings.end() ? nullptr : &*found;
}

class Scorer {
 public:
  Scorer(const lab::Lab& lab, const std::vector<CaseVerdict>& verdicts, bool reveal_hidden, LabResult& result)
      : lab_(lab), verdicts_(verdicts), reveal_hidden_(reveal_hidden), result_(result) {}

  void run() {
    list_cases();
    gather_findings();
    if (mark_unsupported()) return;
    bool passes = true;
    for (std::size_t place = 0; place < lab_.checks.size(); ++place) {
      const Check& check = judge_check(place);
      passes = passes && (check.passed || check.optional);
      result_.score += check.score;
    }
    withhold_points();
    result_.status = passes ? LabStatus::pass : LabStatus::fail;
  }

 private:
  bool is_secret(const CaseVerdict& verdict) const { return verdict.spec->hidden && !reveal_hidden_; }

  void list_cases() {
    std::size_t hidden = 0;
    for (const lab::CaseSpec& spec : lab_.cases) {
      hidden += spec.hidden ? 1 : 0;
      const auto verdict =
          std::find_if(verdicts_.begin(), verdicts_.end(), [&](const CaseVerdict& each) { return each.spec == &spec; });
      if (verdict == verdicts_.end()) continue;
      const bool passed = std::none_of(verdicts_.begin(), verdicts_.end(),
                                       [&](const CaseVerdict& each) { return each.spec == &spec && each.fails(); });
      if (is_secret(*verdict)) {
        result_.cases.push_back({fmt::format("hidden-{}", hidden), true, passed});
      } else {
        result_.cases.push_back({spec.name, false, passed, verdict->printed});
      }
    }
  }

  /// A small case may have too little work to go round, which is no mistake.
  bool uses_every_stream_somewhere() const {
    return std::any_of(verdicts_.begin(), verdicts_.end(), [](const CaseVerdict& verdict) {
      const auto is_unused = [](const Finding& finding) { return finding.kind == FindingKind::unused_stream; };
      return !verdict.spec->gpu_only && std::none_of(verdict.findings.begin(), verdict.findings.end(), is_unused);
    });
  }

  void gather_findings() {
    for (const CaseVerdict& verdict : verdicts_) {
      if (is_secret(verdict)) continue;
      for (Finding finding : verdict.findings) {
        if (finding.kind == FindingKind::unused_stream && uses_every_stream_somewhere()) continue;
        finding.operations.clear();
        add_finding(result_.findings, std::move(finding));
      }
    }
    std::stable_partition(result_.findings.begin(), result_.findings.end(),
                          [](const Finding& finding) { return severity_of(finding) != Severity::warning; });
  }

  bool mark_unsupported() {
    for (const CaseVerdict& verdict : verdicts_) {
      const Finding* finding = first_unsupported(verdict);
      if (finding == nullptr) continue;
      result_.status = LabStatus::unsupported;
      result_.problem =
          is_secret(verdict) ? "a hidden case reached a CUDA feature that cudalab lacks" : finding->message;
      if (!is_secret(verdict)) break;
    }
    return result_.status == LabStatus::unsupported;
  }

  const Check& judge_check(std::size_t place) {
    const lab::CheckSpec& spec = lab_.checks[place];
    Check& check = result_.checks[place];
    for (const Check& earlier : result_.checks) {
      if (earlier.passed || std::count(spec.needs.begin(), spec.needs.end(), earlier.id) == 0) continue;
      check.message = fmt::format("not judged until `{}` passes", earlier.id);
      return check;
    }
    if (spec.kind == lab::CheckSpec::Kind::speed) {
      judge_speed(spec, check);
    } else {
      judge_cases(place, check);
    }
    if (check.passed) check.score = spec.points;
    if (!check.passed && !check.skipped) check.help = spec.help;
    return check;
  }

  /// A failed essential check leaves no points, and says so, since the checks that passed then show none.
  void withhold_points() {
    if (result_.score == 0) return;
    for (std::size_t place = 0; place < lab_.checks.size(); ++place) {
      Check& check = result_.checks[place];
      if (check.passed || check.skipped || !lab_.checks[place].essential) continue;
      check.message += "\nno check earns points until this one passes";
      for (Check& each : result_.checks) each.score = 0;
      result_.score = 0;
      return;
    }
  }

  void judge_cases(std::size_t place, Check& check) const {
    std::vector<const CaseVerdict*> failing;
    std::size_t held = 0, unknown = 0;
    for (const CaseVerdict& verdict : verdicts_) {
      const Judgement::State state = verdict.judgements[place].state;
      if (state == Judgement::State::fails) failing.push_back(&verdict);
      held += state == Judgement::State::holds ? 1 : 0;
      unknown += state == Judgement::State::unknown ? 1 : 0;
    }
    check.passed = failing.empty() && unknown == 0;
    check.skipped = failing.empty() && unknown > 0;
    check.message = check.skipped ? "not judged, as a run did not come to its end" : "";
    if (lab_.checks[place].partial && held > 0) {
      const auto judged = static_cast<double>(held + unknown + failing.size());
      check.score = share_of(check.max_score, static_cast<double>(held) / judged);
    }
    if (!failing.empty()) explain_failure(place, failing, check);
  }

  void explain_failure(std::size_t place, const std::vector<const CaseVerdict*>& failing, Check& check) const {
    const auto shown =
        std::find_if(failing.begin(), failing.end(), [&](const CaseVerdict* verdict) { return !is_secret(*verdict); });
    if (shown == failing.end()) {
      check.message = "it fails on " + counted(failing.size(), "hidden case");
      return;
    }
    const CaseVerdict& verdict = **shown;
    const rules::Breach& breach = verdict.judgements[place].breach;
    check.lines = breach.lines;
    check.message = fmt::format("{}\non case `{}`", breach.message, verdict.spec->name);
    if (!verdict.numbers.empty()) check.message += fmt::format(" ({})", verdict.numbers);
    if (failing.size() > 1) check.message += fmt::format(", the smallest of {} that fail", failing.size());
  }

  void judge_speed(const lab::CheckSpec& spec, Check& check) const {
    const auto timing = std::find_if(result_.timing.begin(), result_.timing.end(), [&](const Timing& each) {
      return each.clock == ClockKind::modelled && each.case_name == lab_.timed_case;
    });
    const double solution_ms = timing == result_.timing.end() ? 0 : timing->solution_ms.value_or(0);
    if (solution_ms <= 0) {
      check.message = fmt::format("not judged, as there is no time for the case `{}`", lab_.timed_case);
      return;
    }
    const double ratio = timing->student_ms / solution_ms;
    check.skipped = false;
    check.passed = ratio <= spec.speed.full;
    check.message = fmt::format("its modelled time is {:.2f} times the model answer's; {:g} times earns all points",
                                ratio, spec.speed.full);
    if (!check.passed && ratio < spec.speed.none) {
      check.score = share_of(spec.points, (spec.speed.none - ratio) / (spec.speed.none - spec.speed.full));
    }
  }

  const lab::Lab& lab_;
  const std::vector<CaseVerdict>& verdicts_;
  bool reveal_hidden_;
  LabResult& result_;
};

}  // namespace

LabResult unjudged_result(const lab::Lab& lab, const std::string& reason) {
  LabResult result{.id = lab.id, .title = lab.title, .status = LabStatus::fail, .max_score = lab.max_score()};
  for (const lab::CheckSpec& spec : lab.checks) {
    result.checks.push_back({.id = spec.id,
                             .title = spec.title,
                             .skipped = true,
                             .max_score = spec.points,
                             .message = reason,
                             .optional = spec.optional});
  }
  return result;
}

void score(const lab::Lab& lab, const std::vector<CaseVerdict>& verdicts, bool reveal_hidden, LabResult& result) {
  Scorer(lab, verdicts, reveal_hidden, result).run();
}

}  // namespace cudalab::grading
