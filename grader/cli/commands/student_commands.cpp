#include <CLI/CLI.hpp>

#include "grader/cli/commands/commands.hpp"
#include "grader/cli/commands/grade.hpp"
#include "grader/cli/commands/loop.hpp"
#include "grader/cli/workspace.hpp"

namespace cudalab::cli {
namespace {

void add_grade(CLI::App& app, int& status) {
  auto options = std::make_shared<GradeOptions>();
  CLI::App& grade = *app.add_subcommand("grade", "Grade your labs, or a submission");
  grade.add_option("labs", options->labs, "The labs to grade (default: all)")->type_name("LAB");
  grade.add_option("--submission", options->submission, "A file or folder to grade in place of labs/")
      ->type_name("PATH");
  grade.add_option("--case", options->only_case, "Run this case alone")->type_name("NAME");
  grade.add_option("--seed", options->seed, "Seed of the random inputs (default: 1)")
      ->check([](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; })
      ->type_name("N");
  add_machine_options(grade, options->machine);
  add_report_options(grade, options->reports);
  grade.add_option("--junit", options->junit, "Write JUnit XML")->type_name("FILE");
  grade.add_option("--csv", options->csv, "Write a row for each lab")->type_name("FILE");
  grade.add_option("--gradescope", options->gradescope, "Write Gradescope's results.json")->type_name("FILE");
  grade.add_option("--prairielearn", options->prairielearn, "Write PrairieLearn's results.json")->type_name("FILE");
  grade.add_flag("--github", options->github, "Give GitHub Actions annotations and a step summary");
  grade.callback([options, &status] { status = grade_and_report(*options); });
}

/// Of the one command that is given.
struct LoopOptions {
  std::string lab, kind;
  std::filesystem::path json;
  bool seen = false;
  MachineOptions machine;
};

}  // namespace

void add_student_commands(CLI::App& app, int& status) {
  auto options = std::make_shared<LoopOptions>();

  CLI::App& list = *app.add_subcommand("list", "Show the labs and your progress");
  list.add_option("--json", options->json, "Write the list as JSON")->type_name("FILE");
  list.callback([options, &status] { status = list_labs(open_workspace(), options->json, true); });

  CLI::App& watch = *app.add_subcommand("watch", "Grade on every save, and move on when a lab passes");
  watch.add_option("lab", options->lab, "Where to start (default: the lab in hand)")->type_name("LAB");
  add_machine_options(watch, options->machine);
  watch.callback([options, &status] { status = watch_labs(open_workspace(), options->lab, options->machine); });

  add_grade(app, status);

  CLI::App& hint = *app.add_subcommand("hint", "Give the next hint, led by what failed last");
  hint.add_option("lab", options->lab, "The lab (default: the one in hand)")->type_name("LAB");
  hint.add_flag("--seen", options->seen, "Repeat the hints given so far");
  hint.callback([options, &status] { status = give_hint(open_workspace(), options->lab, options->seen); });

  CLI::App& explain = *app.add_subcommand("explain", "Explain a kind of finding, such as stream-race");
  explain.add_option("kind", options->kind, "The kind (default: list them)")->type_name("KIND");
  explain.callback([options, &status] { status = explain_finding(options->kind); });

  CLI::App& reset = *app.add_subcommand("reset", "Restore a lab's stub, and keep your version beside it");
  reset.add_option("lab", options->lab, "The lab")->required()->type_name("LAB");
  reset.callback([options, &status] { status = reset_lab(open_workspace(), options->lab); });

  app.add_subcommand("doctor", "Check the toolkit, the GPU and the sandbox")->callback([&status] {
    status = examine_setup();
  });
}

}  // namespace cudalab::cli
