#include "grader/report/text/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "framework/support/text.hpp"
#include "grader/report/abridged.hpp"
#include "grader/report/text/safe_text.hpp"

namespace cudalab::report {

constexpr std::size_t kMostProblemLines = 60;

std::string_view status_name(LabStatus status) {
  switch (status) {
    case LabStatus::pass:
      return "pass";
    case LabStatus::fail:
      return "fail";
    case LabStatus::unsupported:
      return "unsupported";
    case LabStatus::missing:
      return "missing";
    case LabStatus::error:
      break;
  }
  return "error";
}

std::string_view clock_name(ClockKind clock) { return clock == ClockKind::modelled ? "modelled" : "measured"; }

std::string staff_notice(const LabResult& lab) {
  return fmt::format("Course staff must grade this lab: {}.{}{}",
                     lab.status == LabStatus::unsupported
                         ? "it uses a CUDA feature that cudalab does not support. That is not a mistake in the answer"
                         : "cudalab could not grade it, so it has no score yet",
                     lab.problem.empty() ? "" : "\n", abridged_text(lab.problem, kMostProblemLines));
}

std::string problem_text(const LabResult& lab) {
  return needs_staff(lab.status) ? staff_notice(lab) : abridged_text(lab.problem, kMostProblemLines);
}

std::vector<std::string> notes_without_timing(const ProgramResult& result) {
  const bool has_measured_time =
      std::ranges::any_of(result.traces, [](const auto& trace) { return trace->clock == ClockKind::measured; });
  return has_measured_time ? std::vector<std::string>() : result.notes;
}

std::optional<std::string_view> source_line(const Sources& sources, const SourceLine& at) {
  const auto file = sources.find(at.file);
  if (file == sources.end()) return std::nullopt;
  const std::vector<std::string_view> lines = lines_of(file->second);
  const auto index = static_cast<std::size_t>(at.line - 1);
  return index < lines.size() ? std::optional(lines[index]) : std::nullopt;
}

std::string extent_text(const Dim3& extent) {
  if (extent.z > 1) return fmt::format("{} x {} x {}", extent.x, extent.y, extent.z);
  return extent.y > 1 ? fmt::format("{} x {}", extent.x, extent.y) : std::to_string(extent.x);
}

std::string_view verdict_of(const Check& check) {
  if (check.skipped) return "skip";
  return check.passed ? "pass" : "FAIL";
}

std::string points(double value) { return fmt::format("{}", std::round(value * 100) / 100); }

std::string points(double score, double max_score) { return points(score) + "/" + points(max_score); }

std::string points(const LabResult& lab) {
  return needs_staff(lab.status) ? "not graded" : points(lab.score, lab.max_score);
}

Totals totals_of(const Result& result) {
  Totals totals;
  for (const LabResult& lab : result.labs) {
    totals.max_score += lab.max_score;
    if (needs_staff(lab.status)) {
      ++totals.for_staff;
    } else {
      totals.score += lab.score;
    }
    if (lab.status == LabStatus::pass) ++totals.passed;
  }
  return totals;
}

std::string summary_of(const Result& result) {
  const Totals totals = totals_of(result);
  std::string text = fmt::format("{} of {} passed, {} points", totals.passed, counted(result.labs.size(), "lab"),
                                 points(totals.score, totals.max_score));
  if (totals.for_staff > 0) text += fmt::format("; {} to be graded by staff", counted(totals.for_staff, "lab"));
  return text;
}

std::string summary_of(const ProgramResult& result) {
  if (!result.compilation.succeeded) return "the program does not compile";
  std::vector<std::string> parts;
  const auto count = [&](Severity severity, std::string_view noun) {
    const auto found = std::count_if(result.findings.begin(), result.findings.end(), [&](const Finding& finding) {
      return severity_of(finding) == severity && finding.kind != FindingKind::interrupted;
    });
    if (found > 0) parts.push_back(counted(found, noun));
  };
  count(Severity::error, "error");
  count(Severity::warning, "warning");
  count(Severity::unsupported, "unsupported feature");
  std::string text = parts.empty() ? "no findings" : listed(parts);
  if (std::ranges::count(result.findings, FindingKind::interrupted, &Finding::kind) > 0) {
    text += " before the program was stopped";
  }
  if (result.programs && !result.programs->empty()) text += " in " + counted(result.programs->size(), "program");
  if (result.programs && result.programs->empty() && result.findings.empty()) text = "no program ran on the emulator";
  if (!result.accepted.empty())
    text += fmt::format("; {} not shown", counted(result.accepted.size(), "accepted finding"));
  if (result.exit_code != 0) {
    text += fmt::format("; the {} ended with status {}", result.programs ? "command" : "program", result.exit_code);
  }
  return text;
}

std::string duration_text(double microseconds) {
  const auto in = [](double value, std::string_view unit) {
    return fmt::format("{:.{}f} {}", value, value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, unit);
  };
  if (microseconds < 999.5) return in(microseconds, "us");
  return microseconds < 999.5e3 ? in(microseconds / 1e3, "ms") : in(microseconds / 1e6, "s");
}

std::string time_beside_solution(const Timing& timing) {
  const std::optional<WorkTime>& work = timing.work;
  std::string text = fmt::format("{} {}", duration_text((work ? work->student_ms : timing.student_ms) * 1e3),
                                 clock_name(timing.clock));
  if (work) text += work->kernels_only ? " in kernels" : " without set-up";
  if (const std::optional<double> solution_ms = work ? work->solution_ms : timing.solution_ms)
    text += fmt::format(" (solution: {})", duration_text(*solution_ms * 1e3));
  return text;
}

std::string time_parts(const Timing& timing) {
  std::vector<std::string> parts;
  if (timing.work) parts.push_back("the whole call " + duration_text(timing.student_ms * 1e3));
  if (timing.copies_ms > 0) parts.push_back("copies " + duration_text(timing.copies_ms * 1e3));
  if (timing.kernels_ms > 0) parts.push_back("kernels " + duration_text(timing.kernels_ms * 1e3));
  if (timing.spread_ms) parts.push_back("spread " + duration_text(*timing.spread_ms * 1e3));
  if (timing.cpu_reference_ms)
    parts.push_back(fmt::format("CPU reference {} measured", duration_text(*timing.cpu_reference_ms * 1e3)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string location_text(const SourceLine& at) { return fmt::format("{}:{}", printable_line(at.file), at.line); }

}  // namespace cudalab::report
