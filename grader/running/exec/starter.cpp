#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cstdlib>

#include "framework/backends/emulated/run.hpp"
#include "framework/compile/projects/built_program.hpp"
#include "framework/compile/projects/toolkit_folder.hpp"
#include "framework/support/error.hpp"
#include "framework/support/parallel.hpp"
#include "grader/running/exec/session_folder.hpp"

namespace cudalab::running {
namespace {

namespace fs = std::filesystem;

/// Keeps a program's record up to date, so that `cudalab exec` can show it, and has it if the starter is killed.
class RecordKeeper : public backends::RunWatcher {
 public:
  /// Without `is_reported`, nothing is written.
  RecordKeeper(const SessionFolder& session, std::string program, bool is_reported,
               std::function<Interrupt()> interrupt)
      : record{.name = std::move(program)},
        session_(session),
        is_reported_(is_reported),
        interrupt_(std::move(interrupt)) {
    write();
  }

  void show(const backends::RunProgress& progress) override {
    record.progress = progress;
    if (Clock::now() - written_ >= std::chrono::milliseconds(200)) write();
  }
  void found(const Finding& finding) override { add_finding(record.findings, finding); }
  Interrupt interrupt() const override {
    if (const Interrupt own = interrupt_(); own != Interrupt::none) return own;
    return session_.is_open() ? Interrupt::none : Interrupt::sent_to_us;
  }
  void end() override {
    record.ended = true;
    write();
  }
  void keep(const Trace& trace) {
    record.findings = trace.findings;
    if (is_reported_) session_.write(name_, trace);
  }

  ProgramRecord record;

 private:
  using Clock = std::chrono::steady_clock;

  void write() {
    if (is_reported_) session_.write(name_, record);
    written_ = Clock::now();
  }

  const SessionFolder& session_;
  const std::string name_ = SessionFolder::new_record_name();
  const bool is_reported_;
  const std::function<Interrupt()> interrupt_;
  Clock::time_point written_;
};

std::string shown_command(const fs::path& program, const std::vector<std::string>& arguments, const fs::path& folder) {
  const fs::path relative = program.lexically_relative(folder);
  std::vector<std::string> words = arguments;
  words.front() = *relative.begin() == ".." ? program : relative;
  return fmt::to_string(fmt::join(words, " "));
}

int run_recorded(const fs::path& program, const std::vector<std::string>& arguments, const SessionSettings& settings,
                 RecordKeeper& keeper) {
  const compile::Build build = compile::built_program({.file = program, .folder = settings.folder});
  if (!build.succeeded) throw Error(build.notes.front());
  keeper.record.sources = sources_of(build);
  const backends::RunOutcome outcome =
      backends::run_on_emulator(build, {.program_name = arguments.front(),
                                        .program_arguments = {arguments.begin() + 1, arguments.end()},
                                        .attached = true,
                                        .profile = settings.profile,
                                        .limits = settings.limits,
                                        .containment = sandbox::Containment::none,
                                        .gpus = settings.gpus,
                                        .watcher = &keeper});
  keeper.keep(outcome.trace);
  keeper.record.stopped = outcome.ending == backends::Ending::stopped;
  keeper.end();
  if (!keeper.record.stopped) return outcome.exit_code;
  return has_severity(outcome.trace.findings, Severity::unsupported) ? 2 : 1;
}

}  // namespace

int start_program(const std::string& program, const std::vector<std::string>& arguments,
                  const std::function<backends::RunWatcher::Interrupt()>& interrupt) {
  const char* folder = std::getenv(compile::kSessionVariable);
  const SessionFolder session(folder != nullptr ? folder : "/dev/null");
  session.hold();
  if (arguments.empty() || !session.is_open()) {
    throw Error(fmt::format("{0} runs only while `cudalab exec` does. Start it with `cudalab exec -- {0}`", program));
  }
  const SessionSettings settings = session.settings();
  set_job_limit(settings.jobs);
  const fs::path file = fs::weakly_canonical(fs::absolute(program));
  // CMake runs small programs of its own there, to learn about the compiler and the GPU.
  const bool is_reported = file.native().find("/CMakeFiles/") == std::string::npos;
  RecordKeeper keeper(session, shown_command(file, arguments, settings.folder), is_reported, interrupt);
  try {
    return run_recorded(file, arguments, settings, keeper);
  } catch (const std::exception& problem) {
    // The command may hide our message and our status, and the report must not look clean then.
    keeper.found({.kind = FindingKind::unsupported, .message = problem.what()});
    keeper.end();
    throw;
  }
}

}  // namespace cudalab::running
