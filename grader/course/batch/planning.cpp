#include "grader/course/batch/planning.hpp"

#include <fmt/format.h>

#include <set>

#include "framework/compile/diagnostics/notes.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/digest.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "grader/course/batch/intake/intake.hpp"
#include "grader/course/batch/publishing/moodle.hpp"
#include "grader/course/batch/publishing/overrides.hpp"
#include "grader/course/secret_seed.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kVersionDigits = 16;

std::string version_of(const std::vector<fs::path>& files) {
  Digest digest;
  for (const fs::path& file : files) digest.add(read_file(file));
  return digest.hex().substr(0, kVersionDigits);
}

/// Of all that can change a grade or its feedback: not the README, nor the stub.
std::string lab_version(const lab::Lab& lab) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(lab.folder)) {
    if (entry.is_regular_file() && !is_litter(entry.path().filename())) files.insert(entry.path());
  }
  files.erase(lab.folder / "README.md");
  for (const std::string& name : lab.files) {
    files.erase(lab.folder / name);
    if (fs::exists(lab.solutions_folder / name)) files.insert(lab.solutions_folder / name);
  }
  return version_of({files.begin(), files.end()});
}

Conditions conditions_for(const BatchRequest& request, const std::optional<Plan>& earlier) {
  const std::string build = version_of(
      {installation_prefix() / "bin/cudalab", helper_program("cudalab-emulator"), helper_program("cudalab-host")});
  return {.seed = request.seed.value_or(earlier ? earlier->conditions.seed : secret_seed()),
          .backend = request.backend,
          .profile_file = request.profile,
          .limits = request.limits,
          .cudalab = fmt::format("{}+{}", version(), build),
          .nvcc = compile::toolkit().version,
          .profile = version_of({request.profile})};
}

std::optional<std::string> why_unusable(const fs::path& file, const Limits& limits) {
  if (const std::uintmax_t bytes = fs::file_size(file); bytes > limits.source_bytes) {
    return fmt::format("a source file has {} bytes; the limit source_bytes is {}", bytes, limits.source_bytes);
  }
  const std::optional<std::string> why = compile::why_not_source(read_file(file));
  return why ? std::optional("the file " + *why) : std::nullopt;
}

/// Copies the submission to `folder`, under the lab's own names.
Task take_submission(const lab::Submission& submission, const fs::path& folder, const Limits& limits) {
  Task task{.lab = submission.lab->id,
            .problem = submission.problem,
            .ambiguous = submission.state == lab::Submission::State::ambiguous};
  for (const fs::path& file : submission.files) {
    if (const std::optional<std::string> why = why_unusable(file, limits)) {
      task.problem = *why;
      task.ambiguous = true;
    }
  }
  if (!task.problem.empty()) {
    fs::remove_all(folder);
    return task;
  }
  for (std::size_t i = 0; i < submission.files.size(); ++i)
    write_file(folder / submission.lab->files[i], read_file(submission.files[i]));
  task.source = version_of(submission.files);
  return task;
}

/// Keys pass through JSON and become folder names, so they are made valid text first.
void make_keys_safe(Roster& roster) {
  std::set<std::string> taken;
  for (Roster::Entry& entry : roster.entries) {
    std::string key = report::printable_line(entry.student.key);
    while (!taken.insert(key).second) key += '_';
    entry.student.key = key;
  }
}

void take_class(const lab::Course& course, const BatchRequest& request, const Store& store, Plan& plan) {
  const ScratchFolder unpacked(sandbox::scratch_root());
  const bool packed = fs::is_regular_file(request.submissions);
  if (!packed && !fs::is_directory(request.submissions))
    throw Error("there is no folder or archive " + request.submissions.string());
  if (Allowance allowance = request.allowance; packed) unpack(request.submissions, unpacked.path(), allowance);
  Roster roster = read_roster(packed ? unpacked.path() : request.submissions, packed);
  std::error_code not_made_yet;
  std::erase_if(roster.entries, [&](const Roster::Entry& entry) {
    return fs::equivalent(entry.uploads.front().path, store.folder(), not_made_yet);
  });
  if (roster.entries.empty()) {
    throw Error(request.submissions.string() +
                " holds no submissions: it should have a folder for each student, or be a Canvas or Moodle download");
  }
  make_keys_safe(roster);
  plan.strays = roster.strays;
  for (const Roster::Entry& entry : roster.entries) {
    const Intake intake(course, entry.uploads, request.allowance);
    for (const lab::Lab* lab : course.select(plan.labs)) {
      const Limits limits = lab::changed(lab::changed({}, lab->limits), request.limits);
      plan.tasks.push_back(
          take_submission(intake.submission_for(*lab), store.sources(lab->id) / entry.student.key, limits));
      plan.tasks.back().student = plan.students.size();
    }
    plan.students.push_back(entry.student);
  }
}

/// The tasks that have a source and no current grade. One on which we failed is tried again.
std::vector<std::size_t> pending_tasks(const Plan& plan, const Store& store) {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    if (plan.tasks[i].source.empty()) continue;
    const std::optional<Record> record = store.current_record(plan, plan.tasks[i]);
    if (!record || record->status == report::status_name(LabStatus::error)) pending.push_back(i);
  }
  return pending;
}

/// A later run of the same labs that does not name them again still keeps the sheets for Canvas and Moodle up to date.
void keep_sheets(const Plan& earlier, const Store& store, Plan& plan) {
  if (plan.labs != earlier.labs) return;
  if (plan.assignment.empty()) plan.assignment = earlier.assignment;
  if (!plan.worksheet.empty() || !fs::exists(store.filled_worksheet())) return;
  plan.worksheet = store.filled_worksheet();
  plan.grade_column = earlier.grade_column;
}

}  // namespace

Plan make_plan(const lab::Course& course, const BatchRequest& request, const Store& store) {
  const std::vector<const lab::Lab*> labs = course.select(request.labs);
  const std::optional<Plan> earlier = store.plan();
  Plan plan{.working_folder = fs::current_path(),
            .course_folder = course.folder,
            .out_folder = store.folder(),
            .conditions = conditions_for(request, earlier),
            .sandbox = request.sandbox,
            .assignment = request.assignment,
            .worksheet = request.worksheet,
            .grade_column = request.grade_column};
  for (const lab::Lab* lab : labs) {
    if (!lab->fault.empty()) throw Error(lab->fault);
    plan.labs.push_back(lab->id);
    plan.lab_versions[lab->id] = lab_version(*lab);
  }
  if (earlier) keep_sheets(*earlier, store, plan);
  if (plan.assignment.empty()) plan.assignment = labs.size() == 1 ? labs.front()->title : "CUDA labs";
  if (!plan.worksheet.empty()) Worksheet(plan.worksheet, plan.grade_column).require_usable();
  take_class(course, request, store, plan);
  if (!fs::exists(store.overrides())) write_file(store.overrides(), empty_overrides());
  read_overrides(store.overrides(), course, plan);
  plan.queued = pending_tasks(plan, store);
  store.save(plan);
  return plan;
}

}  // namespace cudalab::course
