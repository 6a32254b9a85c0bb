#include "grader/course/batch/marking.hpp"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "framework/support/files.hpp"
#include "framework/support/parallel.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/publishing/resemblance.hpp"
#include "grader/grading/grade.hpp"
#include "grader/report/formats/html.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::course {
namespace {

constexpr std::size_t kFeedbackColumns = 100;

std::string shell_word(const std::string& word) { return "'" + replaced(word, "'", "'\\''") + "'"; }

std::string replay_command(const Plan& plan, const std::string& lab, const std::filesystem::path& sources) {
  const Conditions& conditions = plan.conditions;
  std::string command = fmt::format("cudalab grade {} --submission {} --seed {} --backend {} --device {}",
                                    shell_word(lab), shell_word(std::filesystem::absolute(sources)), conditions.seed,
                                    conditions.backend, shell_word(conditions.profile_file));
  for (const auto& [name, value] : conditions.limits) command += fmt::format(" --limit {}={}", name, value);
  return command;
}

grading::Options grading_options(const Plan& plan) {
  return {.backend = plan.conditions.backend == "gpu" ? grading::Backend::gpu : grading::Backend::emulator,
          .seed = plan.conditions.seed,
          .profile = plan.conditions.profile_file,
          .limits = plan.conditions.limits,
          .containment = plan.sandbox ? sandbox::Containment::required : sandbox::Containment::best_available};
}

Record record_of(const LabResult& result) {
  Record record{.lab = result.id,
                .status = std::string(report::status_name(result.status)),
                .score = result.score,
                .max_score = result.max_score,
                .problem = result.problem,
                .feedback = report::terminal_report(result, {.columns = kFeedbackColumns})};
  for (const Check& check : result.checks) {
    if (!check.passed && !check.skipped) record.failed_checks.push_back(check.id);
  }
  std::set<std::string> kinds;
  for (const Finding& finding : result.findings) kinds.emplace(name_of(finding.kind));
  if (!result.compilation.succeeded) kinds.emplace("does not compile");
  record.findings.assign(kinds.begin(), kinds.end());
  return record;
}

Record mark(const lab::Lab& lab, const Plan& plan, const Store& store, const Task& task) {
  const std::string& student = plan.students.at(task.student).key;
  const std::filesystem::path sources = store.sources(lab.id) / student;
  Result result = grading::grade({lab::submission_in(lab, sources)}, grading_options(plan));
  result.seed = 0;  // The page goes to the student, and the seed is secret.
  write_file(store.feedback(student) / (lab.id + ".html"), report::html_report(result, student));

  Record record = record_of(result.labs.front());
  record.student = student;
  record.copy_of = solution_copied(lab, read_file(sources / lab.files.front()));
  record.source = task.source;
  record.lab_version = plan.lab_versions.at(lab.id);
  record.conditions = plan.conditions;
  record.replay = replay_command(plan, lab.id, sources);
  store.save(record);
  return record;
}

}  // namespace

void mark_tasks(const lab::Course& course, const Plan& plan, const Store& store, const std::vector<std::size_t>& tasks,
                const std::function<void(const Record&)>& on_done) {
  std::mutex reporting;
  std::set<std::string> labs;
  for (const std::size_t index : tasks) labs.insert(plan.tasks.at(index).lab);
  std::vector<std::function<void()>> jobs;
  for (const std::string& id : labs) {
    for (auto& job : grading::shared_builds_for(course.lab(id), grading_options(plan))) jobs.push_back(std::move(job));
  }
  for (const std::size_t index : tasks) {
    jobs.emplace_back([&, index] {
      const Task& task = plan.tasks.at(index);
      const Record record = mark(course.lab(task.lab), plan, store, task);
      const std::lock_guard held(reporting);
      on_done(record);
    });
  }
  side_by_side(jobs);
}

}  // namespace cudalab::course
