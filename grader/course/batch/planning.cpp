#include "grader/course/batch/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/compile/diagnostics/notes.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/overrides.hpp"
#include "grader/course/batch/publishing/worksheet_update.hpp"
#include "grader/course/batch/versions.hpp"
#include "grader/course/secret_seed.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

/// The bytes of the students' files, by their paths in the batch's folder.
using SourceCopies = std::map<fs::path, std::string>;

GradingSettings settings_for(const BatchRequest& request, const std::optional<Plan>& earlier) {
  const std::string build = version_of(
      {installation_prefix() / "bin/cudalab", helper_program("cudalab-emulator"), helper_program("cudalab-host")});
  return {.seed = request.seed.value_or(earlier ? earlier->settings.seed : secret_seed()),
          .backend = request.backend,
          .profile_file = request.profile,
          .limits = request.limits,
          .cudalab = fmt::format("{}+{}", version(), build),
          .nvcc = fmt::format("{}+{}", compile::toolkit().version, compile::toolkit().identity.substr(0, 16)),
          .profile = version_of(std::vector{request.profile})};
}

/// Makes the work ambiguous if one of its files is too large, or if one of the lab's files is not source text.
void check_sources(HandIn& work, const Limits& limits) {
  std::map<std::string, fs::path> all = work.files;
  all.insert(work.headers.begin(), work.headers.end());
  std::string problem;
  for (const auto& [name, file] : all) {
    if (const std::uintmax_t bytes = fs::file_size(file); bytes > limits.source_bytes) {
      problem = fmt::format("{} has {} bytes, but the limit source_bytes is {}", name, bytes, limits.source_bytes);
    } else if (const auto why = compile::why_not_source(read_file(file)); why && work.files.contains(name)) {
      problem = name + " " + *why;
    }
  }
  if (problem.empty()) return;
  work = {.state = lab::Submission::State::ambiguous, .problem = problem};
  for (const auto& [name, file] : all) work.doubtful.push_back(file);
}

Roster read_class(const BatchRequest& request, const Plan& plan, const BatchFolder& folder, const fs::path& scratch) {
  const bool packed = !fs::is_directory(request.submissions);
  if (UnpackBudget budget = request.unpack_budget; packed)
    unpack(request.submissions, scratch, budget, plan.name_encoding);
  Roster roster = packed ? read_roster(scratch, ClassSource::unpacked_archive)
                         : read_roster(request.submissions, ClassSource::folder, folder.path());
  std::erase_if(roster.entries, [&](const Roster::Entry& entry) {
    const fs::path& upload = entry.uploads.front().path;
    if (packed || !BatchFolder::is_one(upload)) return false;
    roster.unassigned.push_back(upload.filename());
    return true;
  });
  if (roster.entries.empty()) {
    throw Error(request.submissions.string() +
                " holds no submissions. It should have a folder for each student, or be a Canvas or Moodle download");
  }
  return roster;
}

SourceCopies add_class(const lab::Course& course, const BatchRequest& request, const BatchFolder& folder, Plan& plan) {
  const ScratchFolder unpacked(sandbox::scratch_root());
  const Roster roster = read_class(request, plan, folder, unpacked.path());
  plan.unassigned = roster.unassigned;
  SourceCopies copies;
  for (const Roster::Entry& entry : roster.entries) {
    const StudentFiles files(course, entry.uploads, request.unpack_budget);
    for (const lab::Lab* lab : course.select(plan.labs)) {
      HandIn work = files.hand_in_for(*lab);
      check_sources(work, lab::changed(lab::changed({}, lab->limits), request.limits));
      Task task{.student = plan.students.size(),
                .lab = lab->id,
                .version = version_of(work, *lab),
                .problem = work.problem,
                .ambiguous = work.state == lab::Submission::State::ambiguous};
      work.files.merge(work.headers);
      for (const auto& [name, path] : work.files) {
        task.files.push_back(name);
        copies[BatchFolder::sources(lab->id) / entry.student.key / name] = read_file(path);
      }
      plan.tasks.push_back(std::move(task));
    }
    plan.students.push_back(entry.student);
  }
  return copies;
}

/// A new download of one class has most of the students of the last one. Students can also be removed from the input
/// that was graded before, but not all of them at once, unless there were only one or two.
void require_same_class(const Plan& earlier, const Plan& plan) {
  std::vector<std::string> gone;
  for (const Student& student : earlier.students) {
    const auto is_them = [&](const Student& now) { return same_student(student, now); };
    if (!has_unreadable_name(student) && std::none_of(plan.students.begin(), plan.students.end(), is_them))
      gone.push_back(student.key);
  }
  const std::size_t before = earlier.students.size();
  if (plan.submissions == earlier.submissions ? gone.size() < before || before <= 2 : 2 * gone.size() <= before) return;
  throw Error(fmt::format(
      "{} holds the results of another class or assignment: {} of its {}, such as {}, would be lost from the sheets. "
      "Choose another folder for --out. To add late submissions, put them together with the earlier ones",
      plan.out_folder, gone.size(), counted(before, "student"), gone.front()));
}

/// A later run keeps the sheets for Canvas and Moodle up to date, even if their options are not given again.
void keep_sheet_options(const Plan& earlier, const BatchFolder& folder, Plan& plan) {
  const auto graded_before = [&](const std::string& lab) { return contains(earlier.labs, lab); };
  const bool same_labs =
      std::is_permutation(plan.labs.begin(), plan.labs.end(), earlier.labs.begin(), earlier.labs.end());
  if (plan.assignment.empty() && same_labs) plan.assignment = earlier.assignment;
  const fs::path filled = folder.path() / BatchFolder::kFilledWorksheet;
  if (plan.worksheet.empty() && !earlier.worksheet.empty() && fs::exists(filled) &&
      std::any_of(plan.labs.begin(), plan.labs.end(), graded_before)) {
    plan.worksheet = filled;
    plan.grade_column = earlier.grade_column;
  }
}

/// Scores are stored by key, and a student's key can change.
void follow_changed_keys(const Plan& earlier, const Plan& plan, BatchFolder& folder) {
  Scores before = folder.scores(), after;
  for (const Student& student : earlier.students) {
    const auto now = std::find_if(plan.students.begin(), plan.students.end(),
                                  [&](const Student& candidate) { return same_student(student, candidate); });
    if (now != plan.students.end() && before.contains(student.key))
      after[now->key] = std::move(before.extract(student.key).mapped());
  }
  after.merge(before);
  if (!after.empty()) folder.save(after);
}

/// Old copies are removed, even edited ones. Work that staff added, such as last year's for JPlag, stays.
void write_sources(const lab::Course& course, const Plan& plan, const SourceCopies& copies, BatchFolder& folder) {
  OwnedFiles& files = folder.files();
  for (const lab::Lab* lab : course.select(plan.labs)) {
    files.remove_below(BatchFolder::sources(lab->id), [&](const fs::path& file) {
      const bool was_graded =
          contains(lab->files, file.filename().string()) && folder.has_record(file.parent_path().filename(), lab->id);
      return !copies.contains(file) && (was_graded || files.is_ours(file));
    });
  }
  for (const auto& [path, bytes] : copies) files.write(path, bytes);
}

/// The tasks that have a source and no current grade. One that ended with an error is tried again.
std::vector<std::size_t> pending_tasks(const Plan& plan, const BatchFolder& folder) {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    if (!plan.tasks[i].can_be_graded()) continue;
    const std::optional<GradeRecord> record = folder.current_record(plan, plan.tasks[i]);
    if (!record || record->status == report::status_name(LabStatus::error)) pending.push_back(i);
  }
  return pending;
}

}  // namespace

Plan make_plan(const lab::Course& course, const BatchRequest& request, BatchFolder& folder) {
  const std::vector<const lab::Lab*> labs = course.select(request.labs);
  const std::optional<Plan> earlier = folder.plan();
  Plan plan{.working_folder = fs::current_path(),
            .course_folder = course.folder,
            .out_folder = folder.path(),
            .submissions = fs::canonical(request.submissions),
            .name_encoding = request.name_encoding,
            .settings = settings_for(request, earlier),
            .sandbox = request.sandbox,
            .assignment = request.assignment,
            .worksheet = request.worksheet,
            .grade_column = request.grade_column};
  for (const lab::Lab* lab : labs) {
    if (!lab->fault.empty()) throw Error(lab->fault);
    plan.labs.push_back(lab->id);
    plan.lab_versions[lab->id] = version_of(*lab);
  }
  if (earlier) keep_sheet_options(*earlier, folder, plan);
  if (earlier && earlier->submissions == plan.submissions && plan.name_encoding.empty())
    plan.name_encoding = earlier->name_encoding;
  if (plan.assignment.empty()) plan.assignment = labs.size() == 1 ? labs.front()->title : "CUDA labs";
  if (!plan.worksheet.empty()) check_worksheet(plan, folder);

  const SourceCopies copies = add_class(course, request, folder, plan);
  if (earlier) require_same_class(*earlier, plan);
  const fs::path overrides = folder.path() / BatchFolder::kOverrides;
  if (!fs::exists(fs::symlink_status(overrides))) write_file(overrides, empty_overrides());
  plan.overrides = read_overrides({overrides, read_file(overrides)}, course, plan, earlier);
  if (!fs::is_symlink(overrides)) make_private(overrides);

  write_sources(course, plan, copies, folder);
  if (earlier) follow_changed_keys(*earlier, plan, folder);
  plan.queued = pending_tasks(plan, folder);
  folder.save(plan);
  return plan;
}

}  // namespace cudalab::course
