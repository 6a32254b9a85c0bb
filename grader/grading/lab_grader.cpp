#include "grader/grading/lab_grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "framework/support/error.hpp"
#include "framework/support/parallel.hpp"
#include "grader/grading/course_errors.hpp"
#include "grader/grading/kernel_results.hpp"
#include "grader/grading/model_answer.hpp"
#include "grader/grading/output/inspection.hpp"
#include "grader/grading/reversed_order.hpp"
#include "grader/grading/scoring.hpp"
#include "grader/grading/work_time.hpp"
#include "grader/lab/glue.hpp"
#include "grader/lab/stub.hpp"
#include "grader/result/timing.hpp"

namespace cudalab::grading {
namespace {

using compile::Target;

constexpr std::size_t kPrintedBytesKept = 64 << 10;

/// Drops the values that passed between host and device: they are large, and only rules read them.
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

bool timed_out(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, FindingKind::timeout, &Finding::kind) > 0;
}

/// One case, run on the emulator and judged.
struct EmulatedRun {
  CaseVerdict verdict;
  RunSetting setting;
  std::size_t operations = 0;
  bool launched_a_kernel = false;
  bool may_be_the_courses_failure = false;
  std::optional<Timing> timing;  ///< Of the timed case, if it returned.
};

/// Builds one answer, runs it on the lab's cases, and scores it.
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
                  [&] {
                    if (timed_ != nullptr) model_ = find_model_run(lab_, *timed_, machine_);
                  }});
    if (!build_.succeeded) refuse_broken_course_files(submission_, build_, machine_);
    if (scores_speed() && timed_ != nullptr && timed_->name == lab_.timed_case) refuse_missing_model_time(lab_, model_);
    const std::optional<std::string> misdeclared = lab::declaration_mistake(lab_, build_);
    if (misdeclared || !build_.succeeded) return uncompiled_result(misdeclared);
    run_cases();
    const std::optional<SpeedComparison> speed = compare_speed();
    if (machine_.has_gpu(lab_) && is_safe_for_a_gpu()) run_on_gpu();
    LabResult result = compiled_result("this is not judged");
    add_work_times(lab_, machine_, timing_);
    result.timing = std::move(timing_);
    result.picture = std::move(picture_);
    score({.lab = lab_,
           .verdicts = verdicts_,
           .speed = speed,
           .hidden_cases = options_.for_author ? HiddenCases::explained : HiddenCases::concealed},
          result);
    if (options_.zero_for_stub && lab::is_unchanged_stub(submission_)) score_as_stub(result);
    return result;
  }

 private:
  bool scores_speed() const {
    return std::ranges::count(lab_.checks, lab::CheckSpec::Kind::speed, &lab::CheckSpec::kind) > 0;
  }

  /// Asking for one of the GPU's cases still runs all the emulator's cases, because the verdict comes from those.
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

  lab::CaseData prepare(const lab::CaseSpec& spec, std::uint64_t seed) const {
    return code_->prepare(spec, seed, machine_.limits_for(lab_));
  }

  void prepare_cases() {
    code_ = std::make_unique<lab::LabCode>(lab_);
    cases_.resize(emulated_.size());
    parallel_for(cases_.size(), [&](std::size_t i) { cases_[i] = prepare(*emulated_[i], options_.seed); });
    std::stable_sort(cases_.begin(), cases_.end(),
                     [](const lab::CaseData& a, const lab::CaseData& b) { return a.bytes() < b.bytes(); });
    if (options_.only_case.empty() && lab_.compare_hook.empty()) refuse_lax_tolerance(lab_, cases_);
    if (options_.for_author) refuse_untested_checks(lab_, cases_);
  }

  EmulatedRun run_case(const lab::CaseData& data) const {
    EmulatedRun run;
    backends::RunOutcome outcome = machine_.run(lab_, build_, data, {.may_wait_for_gdb = true});
    if (!lab_.signature) drop_debug_output(data, run.setting, outcome);
    const bool is_suspect = may_be_the_courses_failure(lab_, data, outcome);
    run.verdict = judge_run(lab_, *code_, build_, data, outcome);
    judge_reversed_order(lab_, *code_, build_, machine_, data, run.setting, run.verdict);
    run.may_be_the_courses_failure = is_suspect && run.verdict.output().state == Judgement::State::fails;
    if (!options_.keeps_all_printed) run.verdict.printed = run.verdict.printed.substr(0, kPrintedBytesKept);
    run.operations = outcome.trace.operations.size();
    run.launched_a_kernel = std::ranges::count(outcome.trace.operations, OpKind::kernel, &Operation::kind) > 0;
    if (data.spec == timed_ && run.verdict.returned) run.timing = timing_of_run(data, outcome);
    return run;
  }

  /// If a whole program's output is right without the text that its kernels print, that text is only for debugging.
  /// Then the run without it replaces `outcome`.
  void drop_debug_output(const lab::CaseData& data, RunSetting& setting, backends::RunOutcome& outcome) const {
    if (outcome.ending != backends::Ending::returned || outcome.out.empty()) return;
    if (!judge_output(lab_, *code_, data, outcome)) return;
    const RunSetting quiet{.drop_kernel_printf = true};
    backends::RunOutcome without = machine_.run(lab_, build_, data, quiet);
    if (judge_output(lab_, *code_, data, without)) return;
    setting = quiet;
    outcome = std::move(without);
  }

  /// After a case that never ends, larger cases are not run, unless each case earns points. Those that had started
  /// already are dropped, so that the result does not depend on the number of cores.
  std::vector<EmulatedRun> run_until_timeout() const {
    const bool runs_all = std::ranges::any_of(lab_.checks, &lab::CheckSpec::partial);
    std::vector<std::atomic<bool>> is_last(cases_.size());
    std::vector<EmulatedRun> runs(cases_.size());
    parallel_for(cases_.size(), [&](std::size_t i) {
      const auto own_flag = is_last.begin() + static_cast<std::ptrdiff_t>(i);
      if (std::find(is_last.begin(), own_flag, true) != own_flag) return;
      const lab::CaseSpec& spec = *cases_[i].spec;
      on_step_(spec.hidden ? "a hidden case" : "case " + spec.name);
      runs[i] = run_case(cases_[i]);
      *own_flag = !runs_all && !spec.hidden && timed_out(runs[i].verdict.findings);
    });
    const std::size_t last = std::find(is_last.begin(), is_last.end(), true) - is_last.begin();
    runs.resize(std::min(last + 1, runs.size()));
    return runs;
  }

  void run_cases() {
    std::vector<EmulatedRun> runs = run_until_timeout();
    std::vector<ProgramRun> program_runs;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      EmulatedRun& run = runs[i];
      if (run.may_be_the_courses_failure) refuse_impossible_case(lab_, *code_, cases_[i], machine_, Target::emulator);
      program_runs.push_back({.data = cases_[i],
                              .verdict = run.verdict,
                              .setting = run.setting,
                              .operations = run.operations,
                              .launched_a_kernel = run.launched_a_kernel});
      kernels_print_debug_output_ = kernels_print_debug_output_ || run.setting.drop_kernel_printf;
      if (run.timing) add_model_time(timing_.emplace_back(std::move(*run.timing)), model_ ? model_->trace : nullptr);
    }
    if (!lab_.signature) judge_use_of_kernel_results(lab_, *code_, build_, machine_, program_runs);
    for (EmulatedRun& run : runs) verdicts_.push_back(std::move(run.verdict));
    excuse_unused_streams(lab_, verdicts_);
    judge_ratios(lab_, verdicts_);
    inspect_output(runs);
    cases_.clear();
  }

  /// The case that the report explains: the smallest visible one that fails, and one with no race if possible.
  std::optional<std::size_t> explained_case() const {
    for (const bool with_race : {false, true}) {
      for (std::size_t i = 0; i < verdicts_.size(); ++i) {
        const bool is_visible = !verdicts_[i].spec->hidden || options_.for_author;
        const bool fails = verdicts_[i].output().state == Judgement::State::fails;
        if (fails && is_visible && verdicts_[i].output_depends_on_race == with_race) return i;
      }
    }
    return std::nullopt;
  }

  /// The largest visible case that is still small enough to look at, or else the smallest.
  std::optional<std::size_t> case_to_draw() const {
    constexpr std::size_t kMostBytes = 12'000;
    std::optional<std::size_t> chosen;
    for (std::size_t i = 0; i < verdicts_.size(); ++i) {
      if (!verdicts_[i].spec->hidden && (!chosen || cases_[i].bytes() <= kMostBytes)) chosen = i;
    }
    return chosen;
  }

  void inspect_output(const std::vector<EmulatedRun>& runs) {
    const std::optional<std::size_t> explained = explained_case();
    if (explained) {
      Judgement& output = verdicts_[*explained].judgements.front();
      output.breach.message = with_related_inputs(output.breach.message, output.shown, *code_, cases_[*explained]);
      if (!output.shown.indices.empty() && runs[*explained].launched_a_kernel && !options_.for_author) {
        output.trail = trail_of({lab_, build_, cases_[*explained], machine_}, output.shown);
      }
    }
    const std::optional<std::size_t> drawn = explained ? explained : case_to_draw();
    if (options_.with_picture && lab_.signature && drawn && verdicts_[*drawn].returned) {
      picture_ = picture_of({lab_, build_, cases_[*drawn], machine_});
    }
  }

  /// A stored run of the model answer may have had another seed. Then the answer runs once more, with that seed.
  std::optional<SpeedComparison> compare_speed() {
    if (!scores_speed() || !model_ || timing_.empty() || timed_->name != lab_.timed_case) return std::nullopt;
    const auto counts = [](const CaseVerdict& verdict) {
      return verdict.output().state == Judgement::State::holds || verdict.output_depends_on_race;
    };
    if (!counts(*std::ranges::find(verdicts_, timed_, &CaseVerdict::spec))) return std::nullopt;
    if (model_->seed != options_.seed) {
      EmulatedRun run = run_case(prepare(*timed_, model_->seed));
      if (!run.timing || !counts(run.verdict)) return std::nullopt;
      add_model_time(timing_.front() = std::move(*run.timing), model_->trace);
    }
    return SpeedComparison{.answer = timing_.front(), .model = timing_of(model_->trace)};
  }

  /// What a race or an invalid access does on a GPU is a matter of chance, and chance must not decide points. A GPU
  /// also cannot keep the text that kernels print apart from a whole program's output.
  bool is_safe_for_a_gpu() const {
    return !kernels_print_debug_output_ && std::ranges::all_of(verdicts_, [](const CaseVerdict& verdict) {
      return verdict.output().state == Judgement::State::holds && !verdict.has_undefined_behavior &&
             !has_severity(verdict.findings, Severity::unsupported);
    });
  }

  void run_on_gpu() {
    on_step_("on the GPU");
    const std::optional<lab::Submission> model = lab::model_answer_of(lab_);
    compile::Build own, model_build;
    side_by_side({[&] { own = machine_.build(submission_, Target::gpu); },
                  [&] {
                    if (options_.timing && model) model_build = machine_.build(*model, Target::gpu);
                  }});
    if (!own.succeeded) throw Error("the answer compiles for the emulator, but not for this GPU:\n" + own.output);
    const bool prints_debug_output =
        lab_.signature && std::ranges::any_of(verdicts_, [](const CaseVerdict& each) { return !each.printed.empty(); });
    for (const lab::CaseSpec* spec : measured_) {
      const lab::CaseData data = prepare(*spec, options_.seed);
      backends::RunOutcome outcome = machine_.run(lab_, own, data, {.target = Target::gpu});
      if (prints_debug_output && timed_out(outcome.trace.findings)) return note_slow_printing(*spec);
      CaseVerdict& verdict = verdicts_.emplace_back(judge_run(lab_, *code_, own, data, outcome));
      verdict.numbers += verdict.numbers.empty() ? "on the GPU" : ", on the GPU";
      if (verdict.fails()) refuse_impossible_case(lab_, *code_, data, machine_, Target::gpu);
      if (verdict.fails() || !options_.timing) continue;
      Timing& timing = timing_.emplace_back(timing_of_run(data, outcome));
      if (model_build.succeeded) add_model_time(timing, measured_trace(model_build, data));
      if (spec != measured_.front()) timing.student_trace = timing.solution_trace = nullptr;
    }
  }

  /// Millions of printf calls can take longer than the time limit. The emulator's verdict then stands alone.
  void note_slow_printing(const lab::CaseSpec& spec) {
    if (timing_.empty()) return;
    timing_.back().notes.push_back(fmt::format(
        "the case `{}` reached the time limit on the GPU and was left out; remove your printf calls to measure it",
        spec.name));
  }

  std::shared_ptr<const Trace> measured_trace(const compile::Build& build, const lab::CaseData& data) const {
    backends::RunOutcome outcome = machine_.run(lab_, build, data, {.target = Target::gpu});
    return outcome.ending == backends::Ending::returned ? trace_for_reports(std::move(outcome.trace)) : nullptr;
  }

  LabResult compiled_result(const std::string& why_unjudged) const {
    LabResult result = unjudged_result(lab_, why_unjudged);
    result.compilation = compilation_of(build_);
    result.sources = sources_of(build_);
    return result;
  }

  LabResult uncompiled_result(const std::optional<std::string>& misdeclared) const {
    LabResult result = compiled_result("this is not judged until the code compiles");
    Check& output = result.checks.front();
    output.skipped = false;
    output.message = misdeclared.value_or("the code does not compile");
    output.help = misdeclared ? "define the function with exactly that signature" : "fix the first compiler error";
    // The linker's messages are about the generated glue code, which the student has never seen.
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
  std::optional<ModelRun> model_;
  std::vector<CaseVerdict> verdicts_;
  std::vector<Timing> timing_;  ///< The emulator's first, if it has one.
  std::optional<OutputPicture> picture_;
  bool kernels_print_debug_output_ = false;
};

}  // namespace

LabResult grade_submission(const lab::Submission& submission, const Machine& machine, const StepListener& on_step) {
  return LabGrader(submission, machine, on_step).grade();
}

}  // namespace cudalab::grading
