#include <CLI/CLI.hpp>

#include "framework/support/text.hpp"
#include "grader/cli/commands/authoring.hpp"
#include "grader/cli/commands/batch.hpp"
#include "grader/cli/commands/commands.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/course/export/exports.hpp"

namespace cudalab::cli {
namespace {

void add_init(CLI::App& app) {
  auto folder = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("init", "Write the labs that come with cudalab to a folder, to work on them");
  command.add_option("folder", *folder, "A new or empty folder, or one that `init` wrote before")
      ->required()
      ->type_name("DIR")
      ->check([](const std::string& text) { return text.empty() ? "it cannot be empty" : ""; });
  command.callback([folder] {
    for (const std::string& line : course::write_shipped_course(*folder)) say(stdout, line);
    say(stdout, "To start, run `cd " + shell_word(*folder) + "` and then `./cudalab watch`.");
  });
}

void add_new(CLI::App& app) {
  auto id = std::make_shared<std::string>();
  auto form = std::make_shared<std::string>("function");
  CLI::App& command = *app.add_subcommand("new", "Start a lab, in this course or a new one here");
  command.add_option("id", *id, "The name of its folders and its stub")->required()->type_name("ID");
  command.add_option("--form", *form, "What the student writes (default: function)")
      ->check(CLI::IsMember({"function", "kernel", "program"}))
      ->option_text("function|kernel|program");
  command.callback([=] { new_lab(*id, *form); });
}

void add_validate(CLI::App& app, int& status) {
  auto options = std::make_shared<ValidateOptions>();
  CLI::App& command = *app.add_subcommand(
      "validate", "Check that each lab's right answers pass, and that its stub and wrong answers fail");
  command.add_option("labs", options->labs, "The labs to validate (default: all)")->type_name("LAB");
  command.add_option("--seeds", options->seeds, "How many seeds to try (default: 3)")
      ->check(CLI::Range(1, 1000000))
      ->option_text("N");
  add_machine_options(command, options->machine);
  command.callback([options, &status] { status = validate_labs(*options); });
}

void add_slurm_options(CLI::App& batch, BatchOptions& options) {
  CLI::Option* slurm = batch.add_flag("--slurm", options.uses_slurm, "Grade as a Slurm job array");
  batch.add_option("--sbatch", options.slurm.sbatch_options, "An option for sbatch, as in --sbatch=--time=10")
      ->allow_extra_args(false)
      ->type_name("OPTION")
      ->needs(slurm);
  batch.add_option("--merge-sbatch", options.slurm.merge_options, "An option for only the job that merges the results")
      ->allow_extra_args(false)
      ->type_name("OPTION")
      ->needs(slurm);
  batch.add_option("--array-size", options.slurm.array_size, "The most tasks in the array (default: 100)")
      ->check(CLI::PositiveNumber)
      ->option_text("N")
      ->needs(slurm);
  batch.add_flag("--no-wait", options.slurm.no_wait, "Return once the jobs are queued")->needs(slurm);
}

void add_term_options(CLI::App& batch, course::BatchRequest& request) {
  batch.add_option("--roster", request.roster, "Everyone in the class: a gradebook export, or a CSV file")
      ->type_name("FILE");
  batch.add_option("--out-of", request.out_of, "What the assignment is worth in your gradebook")
      ->check(CLI::Range(0.01, 1e6))
      ->option_text("POINTS");
  CLI::Option* add = batch.add_option("--add", request.added, "Late work to add to this batch")->type_name("PATH");
  batch.add_option("--handed-in", request.handed_in, "When the added work arrived, as in '2026-10-14 09:30'")
      ->type_name("TIME")
      ->needs(add);
  batch.add_option("--forget", request.forgotten, "Go on without this roster or added work")
      ->allow_extra_args(false)
      ->type_name("PATH");
}

void add_batch(CLI::App& app, int& status) {
  auto options = std::make_shared<BatchOptions>();
  course::BatchRequest& request = options->request;
  CLI::App& batch = *app.add_subcommand("batch", "Grade a whole class");
  batch.add_option("path", request.submissions, "A folder for each student, or a Canvas or Moodle download")
      ->required()
      ->type_name("PATH");
  batch.add_option("--out", options->out, "The folder for the results. Use it again to continue or regrade")
      ->required()
      ->type_name("DIR");
  batch.add_option("--lab", request.labs, "Grade this lab (default: all)")->allow_extra_args(false)->type_name("LAB");
  add_seed_option(
      batch, [options](std::uint64_t seed) { options->request.seed = seed; },
      "Make the inputs from this seed, not a secret one");
  batch.add_option("--assignment", request.assignment, "The assignment's title in Canvas, for canvas.csv")
      ->type_name("TITLE");
  batch.add_option("--worksheet", request.worksheet, "A Moodle grading worksheet to fill in")->type_name("FILE");
  batch.add_option("--grade-column", request.grade_column, "The worksheet's heading for grades (default: Grade)")
      ->type_name("HEADING");
  batch.add_option("--name-encoding", request.name_encoding, "The encoding of names in an old zip file, such as CP437")
      ->type_name("NAME");
  batch.add_option("--archive-bytes", request.unpack_budget.bytes, "The most to unpack from an archive (default: 1G)")
      ->transform(CLI::AsSizeValue(false))
      ->option_text("SIZE");
  batch.add_flag("--no-sandbox", options->no_sandbox, "Grade even if this computer has no sandbox");
  add_term_options(batch, request);
  add_slurm_options(batch, *options);
  add_machine_options(batch, options->machine);
  batch.remove_option(batch.get_option("--gpus"));  // Marks come from the number that each lab asks for.
  batch.callback([options, &status] { status = grade_class(*options); });
}

/// What Slurm's jobs run. It is not listed in the help.
void add_batch_step(CLI::App& app, int& status) {
  auto out = std::make_shared<std::filesystem::path>();
  auto parts = std::make_shared<std::size_t>(0);
  CLI::App& step = *app.add_subcommand("batch-step")->group("");
  step.add_option("out", *out)->required();
  step.add_option("--parts", *parts);
  step.callback([=, &status] { status = *parts > 0 ? grade_share_of_class(*out, *parts) : merge_class(*out); });
}

void add_export(CLI::App& app) {
  auto options = std::make_shared<course::ExportRequest>();
  CLI::App& command = *app.add_subcommand("export", "Write the course for students or a grading service, or as a site");
  command.add_option("kind", options->kind, "Who the export is for")
      ->required()
      ->check(CLI::IsMember(course::export_kinds()))
      ->option_text("student|gradescope|prairielearn|site");
  command
      .add_option("folder", options->folder, "A new or empty folder, or an earlier export (default: the kind's name)")
      ->type_name("DIR");
  command.add_option("--lab", options->labs, "Export this lab (default: all)")
      ->allow_extra_args(false)
      ->type_name("LAB");
  command.add_flag("--accept-stubs", options->accept_stubs, "Allow stubs that give more of the answer than before");
  command.add_flag("--replace-stubs", options->replace_stubs, "Change the files that students edit, even if in git");
  command.add_option("--image", options->image, "The name of the container image that PrairieLearn will use")
      ->type_name("NAME");
  command.callback([options] {
    for (const std::string& line : course::export_course(lab::load_course(), *options)) say(stdout, line);
  });
}

}  // namespace

void add_course_commands(CLI::App& app, int& status) {
  add_init(app);
  add_new(app);
  add_validate(app, status);
  add_export(app);
  add_batch(app, status);
  add_batch_step(app, status);
}

}  // namespace cudalab::cli
