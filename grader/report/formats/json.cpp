#include "grader/report/formats/json.hpp"

#include <algorithm>
#include <cmath>

#include "framework/support/text.hpp"
#include "grader/report/activity.hpp"
#include "grader/report/bottleneck.hpp"
#include "grader/report/formats/json_values.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"
#include "grader/result/timing.hpp"

namespace cudalab::report {
namespace {

constexpr int kReportSchema = 1;

/// To the nanosecond.
double rounded_ms(double milliseconds) { return std::round(milliseconds * 1e6) / 1e6; }

Json timing_json(const Timing& timing) {
  Json value{{"case", printable(timing.case_name)},
             {"clock", clock_name(timing.clock)},
             {"device", printable(timing.device)},
             {"student_ms", rounded_ms(timing.student_ms)},
             {"solution_ms", timing.solution_ms ? Json(rounded_ms(*timing.solution_ms)) : Json()},
             {"copies_ms", rounded_ms(timing.copies_ms)},
             {"kernels_ms", rounded_ms(timing.kernels_ms)}};
  if (!timing.program.empty()) value["program"] = printable(timing.program);
  if (const std::optional<WorkTime>& work = timing.work) {
    value["work"] = Json{{"of", work->kernels_only ? "kernels" : "work"},
                         {"student_ms", rounded_ms(work->student_ms)},
                         {"solution_ms", work->solution_ms ? Json(rounded_ms(*work->solution_ms)) : Json()}};
    if (work->limit) value["work"]["limit_ms"] = rounded_ms(work->limit->ms);
  }
  for (const GpuTiming& gpu : timing.gpus) {
    value["gpus"].push_back({{"copies_ms", rounded_ms(gpu.copies_ms)}, {"kernels_ms", rounded_ms(gpu.kernels_ms)}});
  }
  if (timing.clock == ClockKind::measured) {
    value["notes"] = printable_list(timing.notes);
    if (timing.spread_ms) value["spread_ms"] = rounded_ms(*timing.spread_ms);
    if (timing.cpu_reference_ms) value["cpu_reference_ms"] = rounded_ms(*timing.cpu_reference_ms);
  }
  return value;
}

/// Those that are not zero.
Json counters_json(const Counters& counters) {
  Json value = Json::object();
  for (std::size_t i = 0; i < kCounterCount; ++i) {
    const auto counter = static_cast<Counter>(i);
    if (counters[counter] != 0) value[std::string(name_of(counter))] = counters[counter];
  }
  return value;
}

void add_kernels(Json& kernels, const Timing& timing) {
  const std::vector<KernelLimit> limits = kernel_limits(*timing.student_trace);
  for (const KernelCounters& kernel : counters_by_kernel(*timing.student_trace)) {
    Json lines = Json::array();
    for (const auto& [at, counters] : kernel.lines) {
      lines.push_back(json_of(at));
      lines.back()["counters"] = counters_json(counters);
    }
    kernels.push_back({{"name", printable(kernel.name)},
                       {"launches", kernel.launches},
                       {"counters", counters_json(kernel.totals)},
                       {"lines", lines}});
    if (!timing.program.empty()) kernels.back()["program"] = printable(timing.program);
    for (const KernelLimit& limit : limits) {
      if (limit.longest->name != kernel.name) continue;
      kernels.back()["limited_by"] = name_of(limit.longest->bottleneck.limiter);
      if (limit.line.known()) kernels.back()["limiting_line"] = json_of(limit.line);
    }
  }
}

Json lab_json(const LabResult& lab) {
  Json timing = Json::array();
  for (const Timing& entry : lab.timing) timing.push_back(timing_json(entry));
  return {{"id", printable(lab.id)},
          {"title", printable(lab.title)},
          {"status", status_name(lab.status)},
          {"score", lab.score},
          {"max_score", lab.max_score},
          {"needs_staff", needs_staff(lab.status)},
          {"problem", printable(lab.problem)},
          {"compilation", json_of(lab.compilation)},
          {"checks", json_list(lab.checks)},
          {"cases", json_list(lab.cases)},
          {"findings", json_list(lab.findings)},
          {"timing", timing}};
}

}  // namespace

Json printable_list(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(printable(text));
  return list;
}

Json json_of(const CaseResult& result) {
  return {{"name", printable(result.name)},
          {"hidden", result.hidden},
          {"passed", result.passed},
          {"printed", printable(result.printed)}};
}

Json json_of(const SourceLine& at) { return {{"file", printable(at.file)}, {"line", at.line}}; }

Json json_of(const FindingLocation& location) {
  Json value = json_of(location.at);
  value["note"] = printable(location.note);
  return value;
}

Json json_of(const Finding& finding) {
  Json locations = Json::array();
  for (const FindingLocation& location : finding.locations) {
    if (location.at.known()) locations.push_back(json_of(location));
  }
  return {{"kind", name_of(finding.kind)},          {"severity", name_of(severity_of(finding))},
          {"message", printable(finding.message)},  {"locations", locations},
          {"notes", printable_list(finding.notes)}, {"help", printable(finding.help)}};
}

Json json_of(const Compilation& compilation) {
  return {{"succeeded", compilation.succeeded},
          {"output", printable(compilation.output)},
          {"notes", printable_list(compilation.notes)}};
}

Json json_of(const Check& check) {
  Json value{{"id", printable(check.id)},     {"title", printable(check.title)},
             {"passed", check.passed},        {"skipped", check.skipped},
             {"optional", check.optional},    {"score", check.score},
             {"max_score", check.max_score},  {"message", printable(check.message)},
             {"help", printable(check.help)}, {"locations", json_list(check.lines)}};
  if (!check.trail.command.empty())
    value["why"] = {{"steps", json_list(check.trail.steps)}, {"command", printable(check.trail.command)}};
  return value;
}

std::string json_report(const Result& result) {
  Json labs = Json::array();
  for (const LabResult& lab : result.labs) labs.push_back(lab_json(lab));
  return json_document({{"schema", kReportSchema}, {"seed", result.seed}, {"labs", labs}});
}

std::string json_report(const ProgramResult& result) {
  Json timing = Json::array(), kernels = Json::array(), accepted = Json::array();
  for (const Timing& entry : timings_of(result)) {
    timing.push_back(timing_json(entry));
    add_kernels(kernels, entry);
  }
  for (const auto& [finding, reason] : result.accepted) {
    accepted.push_back(json_of(finding));
    accepted.back()["reason"] = printable(reason);
  }
  return json_document({{"schema", kReportSchema},
                        {"compilation", json_of(result.compilation)},
                        {"exit_code", result.compilation.succeeded ? Json(result.exit_code) : Json()},
                        {"findings", json_list(result.findings)},
                        {"timing", timing},
                        {"kernels", kernels},
                        {"notes", printable_list(result.notes)},
                        {"accepted", accepted}});
}

bool has_only_keys(const Json& value, const std::vector<std::string>& required,
                   const std::vector<std::string>& optional) {
  if (!value.is_object()) return false;
  for (const auto& [key, unused] : value.items()) {
    if (!contains(required, key) && !contains(optional, key)) return false;
  }
  return std::ranges::all_of(required, [&](const std::string& key) { return value.contains(key); });
}

bool is_json_report(std::string_view text) {
  const Json report = parsed_json(text);
  if (has_only_keys(report, {"schema", "compilation", "exit_code", "findings", "timing", "kernels"},
                    {"notes", "accepted"}))
    return true;
  if (!has_only_keys(report, {"schema", "labs"}, {"seed"}) || !report["labs"].is_array()) return false;
  return std::all_of(report["labs"].begin(), report["labs"].end(), [](const Json& lab) {
    return has_only_keys(
        lab, {"id", "title", "status", "score", "max_score"},
        {"part", "edited", "needs_staff", "problem", "compilation", "checks", "cases", "findings", "timing"});
  });
}

}  // namespace cudalab::report
