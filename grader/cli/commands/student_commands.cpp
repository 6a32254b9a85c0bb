#include <CLI/CLI.hpp>

#include "grader/cli/commands/commands.hpp"
#include "grader/cli/commands/grade.hpp"
#include "grader/cli/commands/student.hpp"
#include "grader/course/workspace/workspace.hpp"

namespace cudalab::cli {
namespace {

void add_grade(CLI::App& app, int& status) {
  auto options = std::make_shared<GradeOptions>();
  CLI::App& grade = *app.add_subcommand("grade", "Grade your labs, or a submission");
  grade.add_option("labs", options->labs, "The labs to grade (default: all)")->type_name("LAB");
  grade.add_option("--submission", options->submission, "A file or folder to grade in place of labs/")
      ->type_name("PATH");
  grade.add_flag("--begun", options->only_begun, "Leave out the labs that you have not begun")
      ->excludes("--submission");
  grade
      .add_option_function<std::string>(
          "--changed-since", [options](const std::string& commit) { options->changed_since = commit; },
          "Grade only the begun labs that changed since this git commit")
      ->excludes("--submission")
      ->type_name("COMMIT");
  grade.add_option("--case", options->only_case, "Run only this case")->type_name("NAME");
  grade.add_option("--set", options->settings, "Run one case of your own, such as n=20. It is not a grade")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  add_seed_option(grade, [options](std::uint64_t seed) { options->seed = seed; });
  add_machine_options(grade, options->machine);
  add_report_options(grade, options->reports, Reported::labs);
  grade.add_flag("--printed", options->all_printed, "Show all that your code printed, and not only the start");
  grade.add_flag("--github", options->github, "Give GitHub Actions annotations and a step summary");
  grade.callback([options, &status] { status = grade_and_report(*options); });
}

/// The commands share these, since only one of them is given.
struct StudentOptions {
  std::string lab;
  std::vector<std::string> topic;
  std::optional<std::filesystem::path> json;
  bool seen = false;
  MachineOptions machine;
};

}  // namespace

void add_student_commands(CLI::App& app, int& status) {
  auto options = std::make_shared<StudentOptions>();

  CLI::App& list = *app.add_subcommand("list", "Show the labs and your progress");
  list.add_option_function<std::string>(
          "--json", [options](const std::string& path) { options->json = path; }, "Write the list as JSON")
      ->type_name("FILE");
  list.callback([options, &status] { status = list_labs(options->json); });

  CLI::App& watch = *app.add_subcommand("watch", "Grade on every save, and move on when a lab passes");
  watch.add_option("lab", options->lab, "Where to start (default: the current lab)")->type_name("LAB");
  add_machine_options(watch, options->machine);
  watch.callback(
      [options, &status] { status = watch_labs(workspace::open_workspace(), options->lab, options->machine); });

  add_grade(app, status);

  CLI::App& hint = *app.add_subcommand("hint", "Give the next hint, about what failed last");
  hint.add_option("lab", options->lab, "The lab (default: the current lab)")->type_name("LAB");
  hint.add_flag("--seen", options->seen, "Repeat the hints given so far");
  hint.callback([options, &status] {
    status = give_hint(workspace::open_workspace(), options->lab, options->seen ? Hints::seen_so_far : Hints::next);
  });

  CLI::App& explanation =
      *app.add_subcommand("explain", "Explain a finding or a word, such as stream-race or coalescing");
  explanation.add_option("name", options->topic, "What to explain (default: list all names)")->type_name("NAME");
  explanation.callback([options, &status] { status = explain(options->topic); });

  CLI::App& resetting = *app.add_subcommand("reset", "Put a lab's starting code back, and keep your version beside it");
  resetting.add_option("lab", options->lab, "The lab")->required()->type_name("LAB");
  resetting.callback([options, &status] { status = reset(options->lab); });

  CLI::App& update = *app.add_subcommand("update", "Add the course's corrections of a stub to your own file");
  update.add_option("lab", options->lab, "The lab (default: all)")->type_name("LAB");
  update.callback([options, &status] { status = update_stubs(options->lab); });

  app.add_subcommand("doctor", "Check the toolkit, the GPU and the sandbox")->callback([&status] {
    status = doctor();
  });
}

}  // namespace cudalab::cli
