#include "grader/cli/commands/run.hpp"

#include <fmt/format.h>

#include "framework/backends/emulated/run.hpp"
#include "framework/backends/gpu/gpu.hpp"
#include "framework/compile/build.hpp"
#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/parallel.hpp"
#include "framework/timing/profile.hpp"
#include "grader/cli/commands/report_files.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"
#include "grader/cli/twice.hpp"
#include "grader/report/text/terminal.hpp"

namespace cudalab::cli {
namespace {

/// The emulator's build, then the GPU's if one is used.
std::vector<compile::Build> build_program(const RunOptions& options, const backends::RunRequest& run) {
  std::vector<compile::BuildRequest> requests{
      {.sources = options.files,
       .include_folders = options.include_folders,
       .defines = options.defines,
       .standard = options.standard,
       .per_thread_default_stream = options.default_stream == "per-thread",
       .compute_capability = timing::load_profile(run.profile).compute_capability,
       .limits = run.limits,
       .containment = run.containment}};
  if (options.machine.uses_gpu()) {
    requests.push_back(requests.front());
    requests.back().target = compile::Target::gpu;
    requests.back().compute_capability = gpu::detect().card->compute_capability;
  }
  ProgressLine progress;
  progress.show("compiling");
  std::vector<compile::Build> builds(requests.size());
  parallel_for(requests.size(), [&](std::size_t i) { builds[i] = compile::build(requests[i]); });
  return builds;
}

Sources sources_of(const compile::Build& build) {
  Sources sources;
  for (const protocol::OwnFile& file : build.own_files) {
    if (std::filesystem::is_regular_file(file.shown_as)) sources[file.shown_as] = read_file(file.shown_as);
  }
  return sources;
}

/// The last outcome is the one whose output was shown, so its exit code is the program's.
void add_outcome(ProgramResult& result, backends::RunOutcome outcome) {
  result.exit_code = outcome.exit_code;
  result.notes = outcome.notes;
  for (const Finding& finding : outcome.trace.findings) add_finding(result.findings, finding);
  result.traces.push_back(std::make_shared<const Trace>(std::move(outcome.trace)));
}

ProgramResult check_program(const RunOptions& options) {
  const backends::RunRequest request{.program_arguments = options.arguments,
                                     .attached = true,
                                     .profile = options.machine.profile(),
                                     .limits = lab::changed({}, options.machine.limit_changes()),
                                     .containment = sandbox::Containment::none};
  const std::vector<compile::Build> builds = build_program(options, request);
  const compile::Build& reported =
      builds.front().succeeded && !builds.back().succeeded ? builds.back() : builds.front();
  ProgramResult result{.compilation = {reported.succeeded, reported.output, reported.diagnostics, reported.notes},
                       .sources = sources_of(reported)};
  if (!reported.succeeded) return result;

  backends::RunOutcome emulated, measured;
  const auto emulate = [&] { emulated = backends::run_on_emulator(builds.front(), request); };
  if (builds.size() == 1) {
    emulate();
  } else {
    run_twice([&] { measured = gpu::run_on_gpu(builds.back(), request); }, emulate);
  }
  add_outcome(result, std::move(emulated));
  if (builds.size() > 1) add_outcome(result, std::move(measured));
  return result;
}

int exit_status(const ProgramResult& result) {
  if (!result.compilation.succeeded || has_severity(result.findings, Severity::error)) return kExitFailed;
  if (has_severity(result.findings, Severity::unsupported)) return kExitUnable;
  return result.exit_code == 0 ? kExitPassed : kExitFailed;
}

}  // namespace

int run_program(const RunOptions& options) {
  for (const std::filesystem::path& file : options.files) {
    if (!std::filesystem::is_regular_file(file)) {
      throw Error(fmt::format("{}: no such source file (arguments for the program go after --)", file.string()));
    }
  }
  const ProgramResult result = check_program(options);
  report::TerminalStyle style = style_for(stderr);
  style.counters = options.reports.counters;
  print(stderr, (result.compilation.succeeded ? "\n" : "") + report::terminal_report(result, style));
  write_reports(options.reports, result);
  return exit_status(result);
}

}  // namespace cudalab::cli
