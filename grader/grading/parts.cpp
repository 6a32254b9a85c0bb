#include "grader/grading/parts.hpp"

#include "framework/support/parallel.hpp"
#include "grader/grading/scoring.hpp"
#include "grader/lab/stub.hpp"

namespace cudalab::grading {
namespace {

void add_part(const lab::Lab& part, LabResult graded, LabResult& whole) {
  whole.score += graded.score;
  whole.max_score += graded.max_score;
  if (graded.status != LabStatus::pass && whole.status != LabStatus::unsupported) {
    whole.status = graded.status;
    whole.problem = graded.problem;
  }
  if (whole.checks.empty() || (whole.compilation.succeeded && !graded.compilation.succeeded)) {
    whole.compilation = std::move(graded.compilation);
  }
  for (Check& check : graded.checks) {
    check.id = part.qualified(check.id);
    check.title = part.part + ": " + check.title;
    whole.checks.push_back(std::move(check));
  }
  for (CaseResult& result : graded.cases) {
    if (result.hidden) result.name = part.qualified(result.name);
    whole.cases.push_back(std::move(result));
  }
  for (Finding& finding : graded.findings) add_finding(whole.findings, std::move(finding));
  whole.timing.insert(whole.timing.end(), graded.timing.begin(), graded.timing.end());
  whole.sources.merge(graded.sources);
  // A report has one picture: that of the first part with a wrong output, or else that of the first part.
  if (graded.picture && (!whole.picture || (whole.picture->wrong == 0 && graded.picture->wrong > 0))) {
    whole.picture = std::move(graded.picture);
  }
}

}  // namespace

LabResult grade_parts(const lab::Submission& submission, const Machine& machine, const StepListener& on_step) {
  const lab::Lab& lab = *submission.lab;
  const Options& options = machine.options();
  std::vector<const lab::Lab*> parts = lab.graded_parts();
  if (!options.only_case.empty()) {
    std::erase_if(parts, [&](const lab::Lab* part) { return part->find_case(options.only_case) == nullptr; });
  }
  std::vector<LabResult> results(parts.size());
  parallel_for(parts.size(), [&](std::size_t i) {
    results[i] = grade_submission({.lab = parts[i], .files = submission.files}, machine, on_step);
  });
  LabResult whole{.id = lab.id, .title = lab.title, .status = LabStatus::pass};
  for (std::size_t i = 0; i < parts.size(); ++i) add_part(*parts[i], std::move(results[i]), whole);
  std::stable_partition(whole.findings.begin(), whole.findings.end(),
                        [](const Finding& finding) { return severity_of(finding) != Severity::warning; });
  if (whole.status == LabStatus::unsupported) {
    take_all_points(whole);
  } else if (options.zero_for_stub && lab::is_unchanged_stub(submission)) {
    score_as_stub(whole);
  }
  return whole;
}

}  // namespace cudalab::grading
