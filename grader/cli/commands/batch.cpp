#include "grader/cli/commands/batch.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "framework/timing/profile.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"
#include "grader/course/batch/marking.hpp"
#include "grader/course/batch/publishing/publishing.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::cli {
namespace {

void require_sandbox() try { sandbox::require_mechanism(); } catch (const Error& error) {
  throw Error(std::string(error.what()) +
              "\nWith --no-sandbox the submissions run all the same, and can read and change your files.");
}

void mark_showing_progress(const lab::Course& course, const course::Plan& plan, const course::Store& store,
                           const std::vector<std::size_t>& tasks) {
  ProgressLine line;
  std::size_t done = 0;
  line.show("grading", done, tasks.size());
  course::mark_tasks(course, plan, store, tasks, [&](const course::Record& record) {
    const std::string step = fmt::format("{}, {}: {}", record.student, record.lab, record.status);
    line.show(step, ++done, tasks.size());
    if (!is_terminal(stderr)) say(stderr, fmt::format("[{}/{}] {}", done, tasks.size(), step));
  });
}

int publish_and_summarise(const lab::Course& course, const course::Plan& plan, const course::Store& store) {
  const course::Published published = course::publish(course, plan, store);
  for (const std::string& move : published.moved) say(stdout, "moved: " + move);
  std::size_t passed = 0, open = published.book.loose_ends.size();
  for (const std::string& loose_end : published.book.loose_ends)
    say(stdout, "needs a person: " + report::printable_line(loose_end));
  for (const course::GradebookRow& row : published.book.rows) {
    for (const course::Mark& mark : row.marks) {
      passed += mark.status == "pass" ? 1 : 0;
      if (mark.points) continue;
      ++open;
      say(stdout, fmt::format("needs a person: {}, {}: {}: {}", row.student.key, mark.lab, mark.status,
                              report::printable_line(mark.problem)));
    }
  }
  say(stdout, fmt::format("{}, {}: {} of {} pass, {} for a person to look at", counted(plan.students.size(), "student"),
                          counted(plan.labs.size(), "lab"), passed, plan.tasks.size(), open));
  say(stdout,
      fmt::format("see {} and {}", (store.folder() / "index.html").string(), (store.folder() / "grades.csv").string()));
  return passed == plan.tasks.size() ? kExitPassed : kExitFailed;
}

/// Also goes to the folder where the plan was made, from which its paths count.
course::Plan resumed_plan(const std::filesystem::path& out) {
  std::optional<course::Plan> plan = course::Store(out).plan();
  if (!plan) throw Error(out.string() + " holds no batch");
  std::filesystem::current_path(plan->working_folder);
  return std::move(*plan);
}

}  // namespace

int grade_class(const BatchOptions& options) {
  course::BatchRequest request = options.request;
  request.sandbox = !options.no_sandbox;
  request.limits = options.machine.limit_changes();
  request.profile = options.machine.profile();
  timing::load_profile(request.profile);
  // On a cluster, what counts is what the nodes have.
  request.backend =
      (options.slurm ? options.machine.backend == "gpu" : options.machine.uses_gpu()) ? "gpu" : "emulator";
  if (request.sandbox && !options.slurm) require_sandbox();

  const lab::Course course = lab::load_course();
  const course::Store store(options.out);
  const course::Plan plan = course::make_plan(course, request, store);
  say(stderr, fmt::format("{} to grade", counted(plan.queued.size(), "submission")));
  if (!options.slurm || plan.queued.empty()) {
    mark_showing_progress(course, plan, store, plan.queued);
    return publish_and_summarise(course, plan, store);
  }

  const std::string array = course::submit_marking(plan, store, options.slurm_setting);
  say(stderr, fmt::format("queued Slurm job array {}; it and its merge step go on if you leave", array));
  const std::filesystem::path log = course::submit_merge(store, array, options.slurm_setting, !options.no_wait);
  if (options.no_wait) {
    say(stdout, "the summary will be in " + log.string());
    return kExitPassed;
  }
  if (std::filesystem::exists(log)) {
    const std::string summary = read_file(log);
    for (const std::string_view line : lines_of(summary)) {
      if (line.starts_with("moved: ")) say(stdout, line);
    }
  }
  return publish_and_summarise(course, plan, store);
}

int grade_share_of_class(const std::filesystem::path& out, std::size_t parts) {
  const char* const part = std::getenv("SLURM_ARRAY_TASK_ID");
  if (part == nullptr) throw Error("this is a step of `cudalab batch --slurm`, and runs only in its job array");
  const course::Plan plan = resumed_plan(out);
  if (plan.sandbox) require_sandbox();
  std::vector<std::size_t> share;
  for (std::size_t i = std::stoul(part); i < plan.queued.size(); i += parts) share.push_back(plan.queued[i]);
  mark_showing_progress(lab::load_course(plan.course_folder), plan, course::Store(plan.out_folder), share);
  return kExitPassed;
}

int merge_class(const std::filesystem::path& out) {
  const course::Plan plan = resumed_plan(out);
  publish_and_summarise(lab::load_course(plan.course_folder), plan, course::Store(plan.out_folder));
  return kExitPassed;
}

}  // namespace cudalab::cli
