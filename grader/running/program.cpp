#include "grader/running/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "framework/backends/emulated/run.hpp"
#include "framework/backends/gpu/gpu.hpp"
#include "framework/sandbox/dry_run.hpp"
#include "framework/support/available_memory.hpp"
#include "framework/support/error.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "framework/timing/profile.hpp"

namespace cudalab::running {
namespace {

void note_files_that_are_not_code(const std::vector<std::filesystem::path>& sources, Compilation& compilation) {
  for (const std::filesystem::path& file : sources) {
    if (contains({".cu", ".cpp", ".cc", ".cxx", ".c", ".cuh", ".h", ".hpp"}, lower_case(file.extension().native())))
      continue;
    compilation.notes.push_back(
        fmt::format("{0} was compiled as a source file. If it is an argument for your program, put "
                    "it after two dashes: `-- {0}`",
                    file.string()));
  }
}

/// The last outcome is that of the real run, so its exit code is the program's.
void add_outcome(ProgramResult& result, backends::RunOutcome outcome) {
  result.exit_code = outcome.exit_code;
  result.stopped = result.stopped || outcome.ending == backends::Ending::stopped;
  result.notes.insert(result.notes.end(), outcome.notes.begin(), outcome.notes.end());
  for (const Finding& finding : outcome.trace.findings) add_finding(result.findings, finding);
  result.traces.push_back(std::make_shared<const Trace>(std::move(outcome.trace)));
}

}  // namespace

Limits own_program_limits() {
  // Rounded, so that a program that prints the device's free memory seldom gets another number.
  constexpr std::uint64_t kSteps = 16;
  const std::uint64_t available = available_memory_bytes();
  const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(available) / kSteps, 1);
  const std::uint64_t memory = available / step * step;
  return {.run_seconds = kNoLimit,
          .host_memory_bytes = memory,
          .device_memory_bytes = memory,
          .operations = kNoLimit,
          .warp_instructions = kNoLimit,
          .file_bytes = kNoLimit};
}

Program::Program(ProgramRequest request) : request_(std::move(request)) {
  if (request_.build.sources.empty()) throw Error("name the source file to run, as in `cudalab run main.cu`");
  for (const std::filesystem::path& file : request_.build.sources) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file, absent)) {
      throw Error(fmt::format("{}: no such source file (arguments for the program go after --)", file.string()));
    }
  }
  const auto built_for = [&](compile::Target target, int compute_capability) {
    compile::BuildRequest build = request_.build;
    build.target = target;
    build.compute_capability = compute_capability;
    build.containment = sandbox::Containment::none;
    return compile::build(build);
  };
  const int modelled = timing::load_profile(request_.profile).compute_capability;
  side_by_side({[&] { for_emulator_ = built_for(compile::Target::emulator, modelled); },
                [&] {
                  if (request_.uses_gpu)
                    for_gpu_ = built_for(compile::Target::gpu, gpu::detect().card->compute_capability);
                }});
}

backends::RunRequest Program::run_request() const {
  return {.program_arguments = request_.arguments,
          .attached = true,
          .profile = request_.profile,
          .limits = request_.build.limits,
          .containment = sandbox::Containment::none,
          .gpus = request_.gpus};
}

ProgramResult Program::run(const std::function<void(const std::string&)>& announce,
                           backends::RunWatcher* watcher) const {
  const bool fails_only_for_gpu = request_.uses_gpu && for_emulator_.succeeded && !for_gpu_.succeeded;
  const compile::Build& reported = fails_only_for_gpu ? for_gpu_ : for_emulator_;
  ProgramResult result{.compilation = compilation_of(reported), .sources = sources_of(reported)};
  if (!reported.succeeded) {
    note_files_that_are_not_code(request_.build.sources, result.compilation);
    return result;
  }

  backends::RunRequest real_run = run_request();
  real_run.watcher = watcher;
  if (!request_.uses_gpu) {
    add_outcome(result, backends::run_on_emulator(for_emulator_, real_run));
    return result;
  }

  backends::RunOutcome checked;
  const auto check = [&](const std::vector<std::string>& launcher) {
    backends::RunRequest dry_run = real_run;
    dry_run.launcher = launcher;
    checked = backends::run_on_emulator(for_emulator_, dry_run);
  };
  sandbox::dry_run_then(check, [&](const sandbox::DryRunResult& dry_run) {
    if (std::ranges::count(checked.trace.findings, FindingKind::interrupted, &Finding::kind) > 0) {
      return add_outcome(result, std::move(checked));
    }
    if (dry_run.shown_on_terminal) {
      announce(
          "that was a dry run on the emulator, which changed no files. Now the program runs for real, with the "
          "input that you typed.");
    }
    if (dry_run.obstacle) {
      result.notes.push_back(fmt::format(
          "the program ran only once, on the emulator, so there is no measured time. To use the GPU too, cudalab must "
          "first check the program in a dry run that has no effects. That was not possible: {}",
          *dry_run.obstacle));
      add_outcome(result, backends::run_on_emulator(for_emulator_, real_run));
    } else {
      if (watcher != nullptr) watcher->end();
      add_outcome(result, std::move(checked));
      add_outcome(result, gpu::run_on_gpu(for_gpu_, real_run));
    }
  });
  return result;
}

}  // namespace cudalab::running
