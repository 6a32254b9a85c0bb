// Does a whole program print what its kernels computed, or what a CPU loop computed beside a dummy kernel?
//
// Printed text cannot be traced back to a kernel, so this uses fault injection. The program runs again while the
// emulator spoils the results that the host gets from kernels. If its output is still right, it does not use them. A
// program that checks the GPU's results on the CPU notices the difference, so it passes.
//
// Only a right output can be tested: a program that prints "FAILED" prints that again. And some right outputs are not
// changed by any spoiling, as for an empty input. So the check fails only if
// - no case launches a kernel, or
// - the output is right on every case, and depends on a kernel on none, or
// - the output of the main case does not depend on a kernel, although the model answer's does. This finds a CPU loop
//   for large inputs only. The main case is the timed one, or else the largest case with a right output.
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
                                 const backends::RunOutcome spoiled = machine_.run(lab_, build, run.data, setting);
                                 return judge_output(lab_, code_, run.data, spoiled).has_value();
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
  std::vector<const ProgramRun*> judged, right;
  for (const ProgramRun& run : runs) {
    if (judgement(run).state != Judgement::State::holds) continue;
    judged.push_back(&run);
    if (run.verdict.output().state == Judgement::State::holds) right.push_back(&run);
  }
  const auto fail = [&](const std::vector<const ProgramRun*>& failing, const std::string& message) {
    for (const ProgramRun* run : failing) judgement(*run) = {.state = Judgement::State::fails, .breach = {message}};
  };
  if (std::ranges::none_of(judged, &ProgramRun::launched_a_kernel))
    return fail(judged, "the program launches no kernel");
  if (right.empty()) return;

  const SpoilingTest test(lab, code, machine);
  const auto timed =
      std::ranges::find(right, lab.timed_case, [](const ProgramRun* run) { return run->data.spec->name; });
  const ProgramRun* const main_case = timed != right.end() ? *timed : right.back();
  if (test.depends_on_kernels(build, *main_case)) return;
  const std::string not_used =
      "the output does not come from a kernel: when cudalab changed the results of your kernels in a second run, the "
      "program still printed the expected output";
  const auto depends = [&](const ProgramRun* run) { return run != main_case && test.depends_on_kernels(build, *run); };
  if (right.size() == judged.size() && std::ranges::none_of(right, depends)) return fail(right, not_used);
  if (test.model_depends_on_kernels(main_case->data)) fail({main_case}, not_used);
}

}  // namespace cudalab::grading
