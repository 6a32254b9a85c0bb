#include "grader/grading/lab_grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/parallel.hpp"
#include "grader/grading/comparison.hpp"
#include "grader/grading/model_answer.hpp"
#include "grader/grading/scoring.hpp"
#include "grader/lab/glue.hpp"
#include "grader/result/timing.hpp"

namespace cudalab::grading {
namespace {

using compile::Target;

/// The values that passed between host and device are large, and only rules read them.
std::shared_ptr<const Trace> trace_for_reports(Trace trace) {
  for (Operation& operation : trace.operations) {
    for (Access& access : operation.accesses) access.values = lab::Bytes();
  }
  return std::make_shared<const Trace>(std::move(trace));
}

Timing timing_of_run(const lab::CaseData& data, backends::RunOutcome& outcome) {
  Timing timing = timing_of(trace_for_reports(std::move(outcome.trace)));
  timing.case_name = data.spec->name;
  timing.cpu_reference_ms = data.reference_ms;
  timing.notes = outcome.notes;
  std::vector<double>& samples = outcome.samples_us;
  std::sort(samples.begin(), samples.end());
  if (samples.size() > 1) timing.spread_ms = (samples[samples.size() * 3 / 4] - samples[samples.size() / 4]) / 1e3;
  return timing;
}

void add_model_time(Timing& timing, std::shared_ptr<const Trace> model) {
  if (model) timing.solution_ms = model->duration_us / 1e3;
  timing.solution_trace = std::move(model);
}

bool timed_out(const CaseVerdict& verdict) {
  return std::any_of(verdict.findings.begin(), verdict.findings.end(),
                     [](const Finding& finding) { return finding.kind == FindingKind::timeout; });
}

class LabGrader {
 public:
  LabGrader(const lab::Submission& submission, const Machine& machine, const StepListener& on_step)
      : submission_(submission),
        lab_(*submission.lab),
        machine_(machine),
        options_(machine.options()),
        on_step_(on_step) {
    choose_cases();
  }

  LabResult grade() {
    on_step_("compiling");
    side_by_side({[&] { build_ = machine_.build(submission_, Target::emulator); }, [&] { prepare_cases(); },
                  [&] { find_model_time(); }});
    const std::optional<std::string> misdeclared = lab::declaration_mistake(lab_, build_);
    if (misdeclared || !build_.succeeded) return uncompiled_result(misdeclared);
    run_cases();
    if (machine_.has_gpu() && is_safe_for_a_gpu()) run_on_gpu();
    LabResult result = compiled_result("not judged");
    result.timing = std::move(timing_);
    score(lab_, verdicts_, options_.for_author, result);
    return result;
  }

 private:
  bool has_check(bool (*is_wanted)(const lab::CheckSpec&)) const {
    return std::any_of(lab_.checks.begin(), lab_.checks.end(), is_wanted);
  }

  bool scores_speed() const {
    return has_check([](const lab::CheckSpec& check) { return check.kind == lab::CheckSpec::Kind::speed; });
  }

  /// A GPU's case never stands alone, as the verdict comes from the emulator.
  void choose_cases() {
    const lab::CaseSpec* only = lab_.find_case(options_.only_case);
    for (const lab::CaseSpec& spec : lab_.cases) {
      if (only != nullptr && &spec != only && only->gpu_only == spec.gpu_only) continue;
      if (!spec.gpu_only) emulated_.push_back(&spec);
      if (spec.gpu_only && (only == nullptr || only == &spec)) measured_.push_back(&spec);
    }
    const lab::CaseSpec* timed = only != nullptr && !only->gpu_only ? only : lab_.find_case(lab_.timed_case);
    if (timed->hidden) return;
    if (measured_.empty()) measured_.push_back(timed);
    if (options_.timing || scores_speed()) timed_ = timed;
  }

  void prepare_cases() {
    code_ = std::make_unique<lab::LabCode>(lab_);
    cases_.resize(emulated_.size());
    parallel_for(cases_.size(), [&](std::size_t i) { cases_[i] = code_->prepare(*emulated_[i], options_.seed); });
    std::stable_sort(cases_.begin(), cases_.end(),
                     [](const lab::CaseData& a, const lab::CaseData& b) { return a.bytes() < b.bytes(); });
    if (options_.only_case.empty() && lab_.compare_hook.empty()) refuse_lax_tolerance();
    if (options_.for_author) refuse_idle_checks();
  }

  void refuse_lax_tolerance() const {
    for (std::size_t i = 0; i < lab_.arrays.size(); ++i) {
      const auto is_lax = [&](const lab::CaseData& data) { return accepts_zeros(data.arrays[i]); };
      if (!lab_.arrays[i].is_output() || !std::all_of(cases_.begin(), cases_.end(), is_lax)) continue;
      throw Error(fmt::format("{}: the tolerance of `{}` is so wide that zeros would pass on every case",
                              lab_.definition_file().string(), lab_.arrays[i].name));
    }
  }

  void refuse_idle_checks() const {
    for (const lab::CheckSpec& check : lab_.checks) {
      if (!check.when) continue;
      const expression::Expression& when = *check.when;
      const auto is_met = [&](const lab::CaseData& data) { return when.evaluate(data.variables) != 0; };
      if (std::none_of(cases_.begin(), cases_.end(), is_met)) {
        when.fail(fmt::format("no case on the emulator meets this, so `{}` cannot fail", check.id));
      }
    }
  }

  void find_model_time() {
    if (timed_ == nullptr) return;
    model_ = model_timeline(lab_, *timed_, machine_);
    if (!model_ && scores_speed() && timed_->name == lab_.timed_case) {
      throw Error(fmt::format("points for speed need a model answer that runs, in {}, or its run on this device in {}",
                              lab_.solutions_folder.string(), lab_.model_run_file().string()));
    }
  }

  /// Cases larger than one that never ends are not waited for, unless each earns points. Those that ran all the same
  /// are dropped, so that the result does not depend on the cores.
  void run_cases() {
    const bool runs_all = has_check([](const lab::CheckSpec& check) { return check.partial; });
    std::vector<std::atomic<bool>> ends_the_run(cases_.size());
    std::vector<std::optional<Timing>> timing(cases_.size());
    verdicts_.resize(cases_.size());
    parallel_for(cases_.size(), [&](std::size_t i) {
      const auto place = ends_the_run.begin() + static_cast<std::ptrdiff_t>(i);
      if (std::find(ends_the_run.begin(), place, true) != place) return;
      const lab::CaseData& data = cases_[i];
      on_step_(data.spec->hidden ? "a hidden case" : "case " + data.spec->name);
      backends::RunOutcome outcome = machine_.run(lab_, build_, data, Target::emulator);
      verdicts_[i] = judge_run(lab_, *code_, build_, data, outcome);
      *place = !runs_all && !data.spec->hidden && timed_out(verdicts_[i]);
      if (data.spec == timed_ && outcome.ending == backends::Ending::returned) timing[i] = timing_of_run(data, outcome);
    });
    const std::size_t last = std::find(ends_the_run.begin(), ends_the_run.end(), true) - ends_the_run.begin();
    verdicts_.resize(std::min(last + 1, verdicts_.size()));
    for (std::size_t i = 0; i < verdicts_.size(); ++i) {
      if (std::optional<Timing>& timed = timing[i]) add_model_time(timing_.emplace_back(std::move(*timed)), model_);
    }
    cases_.clear();
  }

  /// What a race or a fault does on hardware is a matter of chance, which must not decide points.
  bool is_safe_for_a_gpu() const {
    return std::all_of(verdicts_.begin(), verdicts_.end(), [](const CaseVerdict& verdict) {
      return verdict.judgements.front().state == Judgement::State::holds &&
             !has_severity(verdict.findings, Severity::error) && !has_severity(verdict.findings, Severity::unsupported);
    });
  }

  void run_on_gpu() {
    on_step_("on the GPU");
    const lab::Submission model = lab::submission_in(lab_, lab_.solutions_folder);
    compile::Build own, model_build;
    side_by_side({[&] { own = machine_.build(submission_, Target::gpu); },
                  [&] {
                    if (options_.timing && !model.files.empty()) model_build = machine_.build(model, Target::gpu);
                  }});
    if (!own.succeeded) throw Error("it compiles for the emulator, but not for this GPU:\n" + own.output);
    for (const lab::CaseSpec* spec : measured_) {
      const lab::CaseData data = code_->prepare(*spec, options_.seed);
      backends::RunOutcome outcome = machine_.run(lab_, own, data, Target::gpu);
      CaseVerdict& verdict = verdicts_.emplace_back(judge_run(lab_, *code_, own, data, outcome));
      verdict.numbers += verdict.numbers.empty() ? "on the GPU" : ", on the GPU";
      if (verdict.fails() || !options_.timing) continue;
      Timing& timing = timing_.emplace_back(timing_of_run(data, outcome));
      if (model_build.succeeded) add_model_time(timing, measured_trace(model_build, data));
      if (spec != measured_.front()) timing.student_trace = timing.solution_trace = nullptr;
    }
  }

  std::shared_ptr<const Trace> measured_trace(const compile::Build& build, const lab::CaseData& data) const {
    backends::RunOutcome outcome = machine_.run(lab_, build, data, Target::gpu);
    return outcome.ending == backends::Ending::returned ? trace_for_reports(std::move(outcome.trace)) : nullptr;
  }

  LabResult compiled_result(const std::string& why_unjudged) const {
    LabResult result = unjudged_result(lab_, why_unjudged);
    result.compilation = {build_.succeeded, build_.output, build_.diagnostics, build_.notes};
    for (const protocol::OwnFile& file : build_.own_files) result.sources[file.shown_as] = read_file(file.shown_as);
    return result;
  }

  LabResult uncompiled_result(const std::optional<std::string>& misdeclared) const {
    LabResult result = compiled_result("not judged until it compiles");
    Check& output = result.checks.front();
    output.skipped = false;
    output.message = misdeclared.value_or("it does not compile");
    output.help = misdeclared ? "define it with exactly that signature" : "mend the compiler's first error";
    // The linker's words are about our glue, which the student has never seen.
    if (misdeclared) result.compilation = {.succeeded = false, .notes = {*misdeclared}};
    return result;
  }

  const lab::Submission& submission_;
  const lab::Lab& lab_;
  const Machine& machine_;
  const Options& options_;
  const StepListener& on_step_;

  std::vector<const lab::CaseSpec*> emulated_, measured_;
  const lab::CaseSpec* timed_ = nullptr;
  compile::Build build_;
  std::unique_ptr<lab::LabCode> code_;
  std::vector<lab::CaseData> cases_;  ///< The smallest first.
  std::shared_ptr<const Trace> model_;
  std::vector<CaseVerdict> verdicts_;
  std::vector<Timing> timing_;
};

}  // namespace

LabResult grade_submission(const lab::Submission& submission, const Machine& machine, const StepListener& on_step) {
  return LabGrader(submission, machine, on_step).grade();
}

}  // namespace cudalab::grading
