#include "grader/cli/commands/grade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "framework/support/error.hpp"
#include "grader/cli/commands/report_files.hpp"
#include "grader/cli/progress_store.hpp"
#include "grader/cli/terminal/console.hpp"
#include "grader/cli/terminal/progress_line.hpp"
#include "grader/cli/workspace.hpp"
#include "grader/report/formats/csv.hpp"
#include "grader/report/formats/github.hpp"
#include "grader/report/formats/gradescope.hpp"
#include "grader/report/formats/junit.hpp"
#include "grader/report/formats/prairielearn.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::cli {
namespace {

void write_service_reports(const GradeOptions& options, const Result& result) {
  if (!options.gradescope.empty()) write_file(options.gradescope, report::gradescope_report(result));
  if (!options.prairielearn.empty()) write_file(options.prairielearn, report::prairielearn_report(result));
}

/// A service may end us at its time limit, so its file is kept current, and a lab not yet graded needs staff there.
class ResultsSoFar {
 public:
  ResultsSoFar(const GradeOptions& options, const std::vector<lab::Submission>& submissions) : options_(options) {
    for (const lab::Submission& submission : submissions) {
      result_.labs.push_back({.id = submission.lab->id,
                              .status = LabStatus::error,
                              .max_score = submission.lab->max_score(),
                              .problem = "grading was stopped before this lab was done"});
    }
    save();
  }

  void add(const LabResult& graded) {
    std::replace_if(
        result_.labs.begin(), result_.labs.end(), [&](const LabResult& lab) { return lab.id == graded.id; }, graded);
    save();
  }

 private:
  /// A pipe or a terminal would get every version, so it gets only the last.
  void save() const {
    if (!std::filesystem::is_other(options_.gradescope) && !std::filesystem::is_other(options_.prairielearn)) {
      write_service_reports(options_, result_);
    }
  }

  const GradeOptions& options_;
  Result result_;
};

Result grade_showing_progress(const std::vector<lab::Submission>& submissions, const GradeOptions& command) {
  grading::Options options = command.machine.grading_options();
  options.only_case = command.only_case;
  options.seed = command.seed;
  ResultsSoFar so_far(command, submissions);
  ProgressLine line;
  std::size_t done = 0;
  options.on_progress = [&](const grading::Progress& progress) {
    line.show(progress.lab + ": " + progress.step, done, submissions.size());
  };
  options.on_result = [&](const LabResult& lab) {
    so_far.add(lab);
    ++done;
    if (submissions.size() > 1 && !is_terminal(stderr)) {
      say(stderr, fmt::format("graded {} ({} of {})", lab.id, done, submissions.size()));
    }
  };
  return grading::grade(submissions, options);
}

/// A course that cannot be written to still grades.
void store_progress(const lab::Course& course, const Result& result,
                    const std::map<std::string, std::string>& digests) {
  try {
    ProgressStore progress(course);
    for (const LabResult& lab : result.labs) progress.record(lab, digests.at(lab.id));
    if (result.labs.size() == 1) progress.work_on(course.lab(result.labs.front().id));
    progress.save();
  } catch (const Error& error) {
    say(stderr, std::string("cudalab: your progress was not stored: ") + error.what());
  }
}

void report_to_github(const Result& result) {
  const std::string_view workspace = environment_setting("GITHUB_WORKSPACE");
  print(stdout, report::github_annotations(result, std::filesystem::absolute(workspace.empty() ? "." : workspace)));
  const std::string summary(environment_setting("GITHUB_STEP_SUMMARY"));
  if (!summary.empty() && !(std::ofstream(summary, std::ios::app) << report::github_summary(result) << std::flush)) {
    throw Error("cannot write the step summary " + summary);
  }
}

int grade_status(const Result& result) {
  const auto any = [&](LabStatus status) {
    return std::any_of(result.labs.begin(), result.labs.end(),
                       [&](const LabResult& lab) { return lab.status == status; });
  };
  if (any(LabStatus::error)) return kExitUnable;
  if (any(LabStatus::fail) || any(LabStatus::missing)) return kExitFailed;
  return any(LabStatus::unsupported) ? kExitUnable : kExitPassed;
}

}  // namespace

Result grade_labs(const lab::Course& course, const GradeOptions& options) {
  const std::vector<lab::Submission> submissions = lab::find_submissions(course, options.labs, options.submission);
  if (!options.submission.empty() || !options.only_case.empty()) return grade_showing_progress(submissions, options);

  std::map<std::string, std::string> digests;
  for (const lab::Submission& submission : submissions) digests[submission.lab->id] = digest_of_work(*submission.lab);
  Result result = grade_showing_progress(submissions, options);
  store_progress(course, result, digests);
  return result;
}

int grade_and_report(const GradeOptions& options) {
  const Result result = grade_labs(options.submission.empty() ? open_workspace() : lab::load_course(), options);
  report::TerminalStyle style = style_for(stdout);
  style.counters = options.reports.counters;
  const std::string text = report::terminal_report(result, style);
  const bool on_github = options.github || environment_setting("GITHUB_ACTIONS") == "true";
  print(stdout, on_github ? report::without_workflow_commands(text) : text);

  write_reports(options.reports, result);
  if (!options.junit.empty()) write_file(options.junit, report::junit_report(result));
  write_service_reports(options, result);
  if (!options.csv.empty()) write_file(options.csv, report::csv_report(result));
  if (options.github) report_to_github(result);
  return grade_status(result);
}

}  // namespace cudalab::cli
