#include "grader/course/batch/batch.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "framework/sandbox/containment.hpp"
#include "framework/support/error.hpp"
#include "grader/course/batch/task_grading.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

void require_sandbox() try { sandbox::require_mechanism(); } catch (const Error& error) {
  throw Error(std::string(error.what()) +
              "\nWith --no-sandbox the submissions run anyway, but they can then read and change your files.");
}

void prepare_folder(const lab::Course& course, const BatchRequest& request, BatchFolder& folder) {
  if (!fs::exists(request.submissions)) throw Error("there is no folder or archive " + request.submissions.string());
  require_apart_from_course(folder.path(), course);
  const fs::path parent = (fs::weakly_canonical(fs::absolute(folder.path())) / "").parent_path().parent_path();
  const bool is_new_or_ours = !fs::exists(folder.path()) || BatchFolder::is_one(folder.path());
  std::error_code absent;
  if (lies_in(parent, request.submissions) &&
      !(is_new_or_ours && fs::equivalent(parent, request.submissions, absent))) {
    throw Error(fmt::format("{} lies among the students' work in {}. Choose another folder for --out",
                            folder.path().string(), request.submissions.string()));
  }
  std::vector<fs::path> inputs{request.submissions};
  // The worksheet that an earlier run filled in can be given again.
  const bool is_refilled = BatchFolder::is_one(folder.path()) && !request.worksheet.empty() &&
                           lies_in(request.worksheet, folder.path() / BatchFolder::kFilledWorksheet);
  if (!request.worksheet.empty() && !is_refilled) inputs.push_back(request.worksheet);
  for (const fs::path& input : {request.roster, request.added}) {
    if (input.empty()) continue;
    if (!fs::exists(input)) throw Error("there is no file or folder " + input.string());
    inputs.push_back(input);
  }
  if (!request.added.empty() && lies_in(folder.path(), request.added))
    throw Error(
        fmt::format("{} lies among the work in {}. Move that work", folder.path().string(), request.added.string()));
  folder.prepare(inputs);
}

void grade_and_report(const lab::Course& course, const Plan& plan, BatchFolder& folder,
                      const std::vector<std::size_t>& tasks, const BatchListener& listener) {
  std::size_t done = 0;
  grade_tasks(course, plan, folder, tasks,
              [&](const GradeRecord& record) { listener.on_graded(record, ++done, tasks.size()); });
}

/// Also goes to the folder in which the plan was made, as the plan's paths may be relative to it.
Plan resume_plan(const BatchFolder& folder) {
  std::optional<Plan> plan = folder.plan();
  if (!plan) throw Error(folder.path().string() + " holds no batch");
  fs::current_path(plan->working_folder);
  return std::move(*plan);
}

}  // namespace

BatchOutcome run_batch(const lab::Course& course, const BatchRequest& request, const fs::path& out,
                       const std::optional<SlurmOptions>& slurm, const BatchListener& listener) {
  // On a cluster, what matters is whether the nodes have a sandbox.
  if (request.sandbox && !slurm) require_sandbox();
  course.select(request.labs);
  BatchFolder folder(out);
  prepare_folder(course, request, folder);
  std::optional<FolderLock> lock = folder.lock(FolderLock::Mode::exclusive_or_fail);
  const Plan plan = make_plan(course, request, folder);
  listener.on_planned(plan.queued.size());
  if (!slurm || plan.queued.empty()) {
    grade_and_report(course, plan, folder, plan.queued, listener);
    return {.published = publish(course, plan, folder)};
  }

  const Scores before = folder.scores();
  const std::string array = submit_grading_array(plan, *slurm);
  lock.reset();
  listener.on_queued(array);
  BatchOutcome outcome{.merge_log = submit_merge_job(plan, array, *slurm)};
  if (slurm->no_wait) return outcome;
  // Publishing again gives the summary, and finishes the work of a merge job that was lost. It uses the stored plan, as
  // another run may have replaced this one while the jobs waited in the queue.
  lock = folder.lock(FolderLock::Mode::exclusive);
  outcome.published = publish(course, folder.plan().value_or(plan), folder, before);
  return outcome;
}

void run_array_task(const fs::path& out, std::size_t parts, const BatchListener& listener) {
  const char* const part = std::getenv("SLURM_ARRAY_TASK_ID");
  if (part == nullptr) throw Error("this is a step of `cudalab batch --slurm`, and runs only in its job array");
  BatchFolder folder(fs::absolute(out));
  const FolderLock lock = folder.lock(FolderLock::Mode::shared);
  const Plan plan = resume_plan(folder);
  if (plan.sandbox) require_sandbox();
  std::vector<std::size_t> share;
  for (std::size_t i = std::stoul(part); i < plan.queued.size(); i += parts) share.push_back(plan.queued[i]);
  grade_and_report(lab::load_course(plan.course_folder), plan, folder, share, listener);
}

Published run_merge_job(const fs::path& out) {
  BatchFolder folder(fs::absolute(out));
  const FolderLock lock = folder.lock(FolderLock::Mode::exclusive);
  const Plan plan = resume_plan(folder);
  return publish(lab::load_course(plan.course_folder), plan, folder);
}

}  // namespace cudalab::course
