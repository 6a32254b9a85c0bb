#include "grader/cli/commands/run.hpp"

#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"
#include "grader/report/text/terminal.hpp"

namespace cudalab::cli {
namespace {

running::Program compiled_program(const RunOptions& options) {
  running::ProgramRequest request = options.program;
  request.build.per_thread_default_stream = options.default_stream == "per-thread";
  request.build.limits = lab::changed({}, options.machine.limit_changes());
  request.profile = options.machine.profile();
  request.uses_gpu = options.machine.uses_gpu();
  ProgressLine progress;
  progress.show("compiling");
  return running::Program(std::move(request));
}

int exit_status(const ProgramResult& result) {
  if (!result.compilation.succeeded || has_severity(result.findings, Severity::error)) return kExitFailed;
  if (has_severity(result.findings, Severity::unsupported)) return kExitUnable;
  return result.exit_code == 0 ? kExitPassed : kExitFailed;
}

}  // namespace

int run_program(const RunOptions& options) {
  const report::ReportFiles files(options.reports.paths);
  const ProgramResult result =
      compiled_program(options).run([](const std::string& news) { say(stderr, "\ncudalab: " + news + "\n\n"); });
  report::TerminalStyle style = style_for(stderr);
  style.counters = options.reports.counters;
  print(stderr, (result.compilation.succeeded ? "\n" : "") + report::terminal_report(result, style));
  files.write(result);
  return write_failure(stderr) ? kExitUnable : exit_status(result);
}

}  // namespace cudalab::cli
