#include "grader/cli/commands/commands.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <sstream>

#include "framework/compile/nvcc_flags.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/cli/commands/calibrate.hpp"
#include "grader/cli/commands/run.hpp"
#include "grader/cli/commands/why.hpp"
#include "grader/cli/debug/debug.hpp"
#include "grader/cli/terminal/console.hpp"

namespace cudalab::cli {
namespace {

void add_compiler_options(CLI::App& command, RunOptions& options) {
  compile::BuildRequest& build = options.program.build;
  command.add_option("-I", build.include_folders, "Add an include folder")->allow_extra_args(false)->type_name("DIR");
  command.add_option("-D", build.defines, "Define a macro")->allow_extra_args(false)->type_name("NAME[=VALUE]");
  command.add_option("--std", build.standard, "The C++ standard (default: c++17)")
      ->check(CLI::IsMember({"c++11", "c++14", "c++17", "c++20"}))
      ->option_text("c++NN");
  command.add_option("--default-stream", options.default_stream, "The same as nvcc's flag with this name")
      ->check(CLI::IsMember({"legacy", "per-thread"}))
      ->option_text("legacy|per-thread");
}

/// For a command that takes the machine's flags but refuses `--backend gpu`.
void say_emulator_only(CLI::App& command) {
  command.get_option("--backend")->description("This command always uses the emulator")->option_text("auto|emulator");
}

void add_checking_options(CLI::App& command, RunOptions& options) {
  add_machine_options(command, options.machine);
  add_report_options(command, options.reports, Reported::program);
  command.add_option("--accepted", options.accepted, "Do not count the findings that this file lists")
      ->type_name("FILE");
}

void add_exec(CLI::App& app, int& status, const std::vector<std::string>& command) {
  auto options = std::make_shared<RunOptions>();
  options->program.arguments = command;
  CLI::App& exec = *app.add_subcommand("exec", "Build or run your own project under all checks");
  exec.footer("The command comes after --, as in `cudalab exec -- make` and `cudalab exec -- ./program`.");
  add_checking_options(exec, *options);
  say_emulator_only(exec);
  exec.callback([options, &status] { status = exec_command(*options); });
}

void add_run(CLI::App& app, int& status, const running::ProgramRequest& program) {
  auto options = std::make_shared<RunOptions>(RunOptions{.program = program});
  CLI::App& run = *app.add_subcommand("run", "Run any CUDA program under all checks");
  run.footer(
      "It also takes nvcc's common flags, such as -rdc=true and -lcublas.\nWords after -- are the program's "
      "arguments.");
  run.add_option("files", options->program.build.sources, "Source files")->type_name("FILE");
  add_compiler_options(run, *options);
  add_checking_options(run, *options);
  run.callback([options, &status] { status = run_program(*options); });
}

void add_subject_options(CLI::App& command, SubjectOptions& options, const running::ProgramRequest& program) {
  options.run.program = program;
  command.footer("Words after -- are the program's arguments.");
  command.add_option("what", options.names, "A lab, or the source files of a program")->type_name("LAB|FILE");
  command.add_option("--case", options.only_case, "The lab's case (default: the smallest that fails)")
      ->type_name("NAME");
  command.add_option("--set", options.settings, "Use a case of your own, such as n=20")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  add_seed_option(command, [&options](std::uint64_t seed) { options.seed = seed; });
  command.add_option("--submission", options.submission, "A file or folder to use in place of labs/")
      ->type_name("PATH");
  add_compiler_options(command, options.run);
  add_machine_options(command, options.run.machine);
  say_emulator_only(command);
}

void add_debug(CLI::App& app, int& status, const running::ProgramRequest& program) {
  auto options = std::make_shared<DebugOptions>();
  CLI::App& command = *app.add_subcommand("debug", "Step through a kernel, forwards and backwards");
  add_subject_options(command, options->subject, program);
  command.add_option("--input", options->input, "A file for the program's standard input")->type_name("FILE");
  command.add_flag("--dap", options->dap, "Speak the Debug Adapter Protocol, for an editor");
  command.callback([options, &status] { status = debug(*options); });
}

void add_why(CLI::App& app, int& status, const running::ProgramRequest& program) {
  auto options = std::make_shared<WhyOptions>();
  CLI::App& command = *app.add_subcommand("why", "Show where an element's value came from");
  add_subject_options(command, options->subject, program);
  command.get_option("what")
      ->description("A lab or source files, and then an element such as 'out[248]'")
      ->type_name("LAB|FILE ELEMENT");
  command.add_option("--type", options->question.type, "The type of the array's elements, such as float")
      ->type_name("TYPE");
  command
      .add_option_function<std::uint32_t>(
          "--before-launch", [options](std::uint32_t launch) { options->question.before_launch = launch; },
          "Ask about the value before this launch, and not at the end")
      ->check(CLI::PositiveNumber)
      ->option_text("N");
  command
      .add_option_function<std::string>(
          "--json", [options](const std::string& path) { options->json = path.empty() ? "-" : path; },
          "Write the steps as JSON (default: to standard output)")
      ->expected(0, 1)
      ->type_name("FILE");
  command.callback([options, &status] { status = why(*options); });
}

void add_calibrate(CLI::App& app, int& status) {
  auto out = std::make_shared<std::filesystem::path>("/dev/stdout");
  CLI::App& command = *app.add_subcommand("calibrate", "Measure this GPU and write a device profile");
  command
      .add_option_function<std::string>(
          "--out", [out](const std::string& path) { *out = path; }, "The profile's file (default: standard output)")
      ->type_name("FILE");
  command.callback([out, &status] { status = calibrate(*out); });
}

void refuse_unknown_command(CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::find(names.begin(), names.end(), word) != names.end()) return;
  const auto nearest = nearest_word(word, names);
  throw Error("there is no command `" + word + "`; " +
              (nearest ? "did you mean `" + *nearest + "`?" : "`cudalab --help` lists them"));
}

std::string advice_on_extra_words(const std::string& command) {
  if (command == "exec") return "\nPut the command after two dashes, as in `cudalab exec -- make`";
  if (command != "run") return {};
  return "\nYour program's own flags go after --. For a flag of nvcc that `run` does not know, build with `cudalab "
         "exec "
         "-- nvcc ...`";
}

int dispatch(std::vector<std::string> words) {
  const std::string name = words.empty() ? "" : words.front();
  if (name == "--start" && words.size() > 1) return start_program(words);
  running::ProgramRequest program;
  if (const auto dashes = std::find(words.begin(), words.end(), "--");
      dashes != words.end() && contains({"run", "exec", "why", "debug"}, name)) {
    program.arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (contains({"run", "why", "debug"}, name)) words = compile::take_nvcc_flags(words, program.build);
  int status = kExitPassed;
  CLI::App app("CUDA labs that need no GPU: run, check and grade real CUDA.", "cudalab");
  app.set_version_flag("--version", "cudalab " + std::string(version()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(26);
  add_student_commands(app, status);
  add_why(app, status, program);
  add_run(app, status, program);
  add_exec(app, status, program.arguments);
  add_debug(app, status, program);
  add_course_commands(app, status);
  add_calibrate(app, status);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty()) {
    print(stderr, app.help());
    return kExitUnable;
  }
  refuse_unknown_command(app, words.front());
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& problem) {
    if (problem.get_exit_code() == 0) {  // It is --help or --version.
      std::ostringstream text;
      app.exit(problem, text);
      print(stdout, text.str());
      return kExitPassed;
    }
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    const bool has_extras = problem.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    const std::string advice = has_extras ? advice_on_extra_words(name) : "";
    throw Error(problem.what() + advice + "\n`cudalab " + command + "--help` shows how to use it");
  }
  return status;
}

}  // namespace

void add_seed_option(CLI::App& command, const std::function<void(std::uint64_t)>& set, const std::string& help) {
  command.add_option_function<std::uint64_t>("--seed", set, help)
      ->check([](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; })
      ->type_name("N");
}

void add_machine_options(CLI::App& command, MachineOptions& options) {
  command
      .add_option("--backend", options.backend, "Where code runs. auto (the default) also uses a GPU if there is one")
      ->check(CLI::IsMember({"auto", "emulator", "gpu"}))
      ->option_text("auto|emulator|gpu");
  command.add_option("--device", options.device, "The GPU that the emulator models: a name or a file")
      ->type_name("PROFILE");
  command.add_option("--gpus", options.gpus, "How many GPUs to emulate (default: 1, or what the lab says)")
      ->check(CLI::Range(GpuId{1}, kMostGpus))
      ->option_text("N");
  command.add_option_function<unsigned>("-j,--jobs", set_job_limit, "Cores to use (default: all)")
      ->check(CLI::Range(1U, 4096U))
      ->option_text("N");
  command.add_option("--limit", options.limits, "Change a limit, such as run_seconds=60")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
}

void add_report_options(CLI::App& command, ReportOptions& options, Reported reported) {
  command.add_flag("--counters", options.counters, "Show counters for each kernel and source line");
  for (const report::Format& format : report::formats()) {
    if (reported == Reported::program ? format.for_run == nullptr : format.for_grade == nullptr) continue;
    const std::string flag(format.flag);
    const auto keep = [&options, flag](const std::string& path) { options.paths[flag] = path; };
    command.add_option_function<std::string>(flag, keep, std::string(format.help))->type_name("FILE");
  }
}

int run_command_line(std::vector<std::string> words) {
  reserve_closed_streams();
  // A write past `ulimit -f` then fails with an error. Unlike SIG_IGN, a handler is not passed on to other programs.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = dispatch(std::move(words));
    if (const auto cause = write_failure(stdout)) throw Error("cannot write to standard output: " + *cause);
    return status;
  } catch (const Error& error) {
    say(stderr, std::string("cudalab: ") + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    say(stderr, "cudalab: cannot use " + (error.path1().empty() ? "the working folder" : error.path1().string()) +
                    ": " + error.code().message());
  } catch (const std::exception& defect) {
    say(stderr, std::string("cudalab: internal error: ") + defect.what() +
                    "\nThis is a bug in cudalab, not in your code. Please report it with the command and its files.");
  }
  return kExitUnable;
}

}  // namespace cudalab::cli
