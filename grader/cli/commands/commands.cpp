#include "grader/cli/commands/commands.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/cli/commands/calibrate.hpp"
#include "grader/cli/commands/run.hpp"
#include "grader/cli/terminal/console.hpp"

namespace cudalab::cli {
namespace {

void add_run(CLI::App& app, int& status, const std::vector<std::string>& arguments) {
  auto options = std::make_shared<RunOptions>();
  options->program.arguments = arguments;
  compile::BuildRequest& build = options->program.build;
  CLI::App& run = *app.add_subcommand("run", "Run any CUDA program under all checks");
  run.footer("Words after -- are the program's arguments.");
  run.add_option("files", build.sources, "Source files")->type_name("FILE");
  run.add_option("-I", build.include_folders, "Add an include folder")->allow_extra_args(false)->type_name("DIR");
  run.add_option("-D", build.defines, "Define a macro")->allow_extra_args(false)->type_name("NAME[=VALUE]");
  run.add_option("--std", build.standard, "The C++ standard (default: c++17)")
      ->check(CLI::IsMember({"c++11", "c++14", "c++17", "c++20"}))
      ->option_text("c++NN");
  run.add_option("--default-stream", options->default_stream, "The same as nvcc's flag with this name")
      ->check(CLI::IsMember({"legacy", "per-thread"}))
      ->option_text("legacy|per-thread");
  add_machine_options(run, options->machine);
  add_report_options(run, options->reports, Reported::program);
  run.callback([options, &status] { status = run_program(*options); });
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

int dispatch(std::vector<std::string> words) {
  std::vector<std::string> program_arguments;
  if (const auto dashes = std::find(words.begin(), words.end(), "--");
      dashes != words.end() && words.front() == "run") {
    program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  int status = kExitPassed;
  CLI::App app("CUDA labs that need no GPU: run, check and grade real CUDA.", "cudalab");
  app.set_version_flag("--version", "cudalab " + std::string(version()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(26);
  add_student_commands(app, status);
  add_run(app, status, program_arguments);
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
    const bool is_nvcc_flag =
        command == "run " && problem.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    const std::string advice = is_nvcc_flag ? "\ncudalab calls nvcc for you, so most of nvcc's flags are not needed. "
                                              "Your program's own flags go after --"
                                            : "";
    throw Error(problem.what() + advice + "\n`cudalab " + command + "--help` shows how to use it");
  }
  return status;
}

}  // namespace

void add_machine_options(CLI::App& command, MachineOptions& options) {
  command
      .add_option("--backend", options.backend, "Where code runs. auto (the default) also uses a GPU if there is one")
      ->check(CLI::IsMember({"auto", "emulator", "gpu"}))
      ->option_text("auto|emulator|gpu");
  command.add_option("--device", options.device, "The GPU that the emulator models: a name or a file")
      ->type_name("PROFILE");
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
    if (reported == Reported::program && format.for_run == nullptr) continue;
    const std::string flag(format.flag);
    const auto keep = [&options, flag](const std::string& path) { options.paths[flag] = path; };
    command.add_option_function<std::string>(flag, keep, std::string(format.help))->type_name("FILE");
  }
}

int run_command_line(std::vector<std::string> words) {
  reserve_closed_streams();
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
