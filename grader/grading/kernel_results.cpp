// Does a whole program print what its kernels computed, or what a CPU loop computed beside a dummy kernel?
//
// Printed text cannot be traced back to a kernel, so this uses fault injection. The program runs again while the
// emulator spoils the results that the host gets from kernels. If its output is still right, it does not use them. A
// program that checks the GPU's results on the CPU notices the difference, so it passes.
//
// Some cases have an output that no spoiling changes, such as an empty input. So the check fails only if
// - no case's output depends on a kernel, or
// - the timed case's output does not, although the model answer's does. This finds a CPU loop for large inputs only.
#include "grader/grading/kernel_results.hpp"

#include <algorithm>
#include <array>

namespace cudalab::grading {
namespace {

class SpoilingTest {
 public:
  SpoilingTest(const lab::Lab& lab, const lab::LabCode& code, const Machine& machine)
      : lab_(lab), code_(code), machine_(machine) {}

  bool depends_on_kernels(const compile::Build& build, const ProgramRun& run) const {
    RunSetting setting = run.setting;
    // A loop that waits for a result of the device may never end once that result is spoiled.
    constexpr std::size_t kSpareOperations = 1000;
    setting.operation_limit = 2 * run.operations + kSpareOperations;
    // The text that a kernel prints is one of its results too.
    setting.drop_kernel_printf = true;
    return std::ranges::any_of(std::array{protocol::Spoiling::scramble, protocol::Spoiling::swap_zeros},
                               [&](protocol::Spoiling spoiling) {
                                 setting.spoiling = spoiling;
                                 return has_changed(machine_.run(lab_, build, run.data, setting), run);
                               });
  }

  bool model_depends_on_kernels(const lab::CaseData& data) const {
    const std::optional<lab::Submission> model = lab::model_answer_of(lab_);
    if (!model) return false;
    const compile::Build build = machine_.build(*model, compile::Target::emulator);
    if (!build.succeeded) return false;
    backends::RunOutcome outcome = machine_.run(lab_, build, data);
    CaseVerdict verdict = judge_run(lab_, code_, build, data, outcome);
    return verdict.output().state == Judgement::State::holds &&
           depends_on_kernels(build, {.data = data, .verdict = verdict, .operations = outcome.trace.operations.size()});
  }

 private:
  bool has_changed(const backends::RunOutcome& spoiled, const ProgramRun& run) const {
    const std::optional<rules::Breach> wrong = judge_output(lab_, code_, run.data, spoiled);
    if (run.verdict.output().state == Judgement::State::holds) return wrong.has_value();
    return !wrong || wrong->message != run.verdict.output().breach.message ||
           !(spoiled.out + spoiled.err).starts_with(run.verdict.printed);
  }

  const lab::Lab& lab_;
  const lab::LabCode& code_;
  const Machine& machine_;
};

}  // namespace

void judge_use_of_kernel_results(const lab::Lab& lab, const lab::LabCode& code, const compile::Build& build,
                                 const Machine& machine, const std::vector<ProgramRun>& runs) {
  const auto check = std::ranges::find(lab.checks, lab::kOnDeviceCheck, &lab::CheckSpec::id);
  if (check == lab.checks.end()) return;
  const auto judgement = [&](const ProgramRun& run) -> Judgement& {
    return run.verdict.judgements[check - lab.checks.begin()];
  };
  const auto fail = [&](const ProgramRun& run) {
    judgement(run) = {Judgement::State::fails,
                      {"the output does not come from a kernel: when cudalab changed the results of your kernels in a "
                       "second run, the program printed the same output"}};
  };
  std::vector<const ProgramRun*> others;
  const ProgramRun* timed = nullptr;
  for (const ProgramRun& run : runs) {
    if (judgement(run).state != Judgement::State::holds) continue;
    if (run.data.spec->name == lab.timed_case) timed = &run;
    if (&run != timed) others.push_back(&run);
  }

  const SpoilingTest test(lab, code, machine);
  if (timed != nullptr && test.depends_on_kernels(build, *timed)) return;
  if (std::ranges::any_of(others, [&](const ProgramRun* run) { return test.depends_on_kernels(build, *run); })) {
    if (timed != nullptr && test.model_depends_on_kernels(timed->data)) fail(*timed);
    return;
  }
  if (timed != nullptr) fail(*timed);
  for (const ProgramRun* run : others) fail(*run);
}

}  // namespace cudalab::grading
