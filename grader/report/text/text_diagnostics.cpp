#include "grader/report/text/text_diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/report/abridged.hpp"
#include "grader/report/activity.hpp"
#include "grader/report/bottleneck.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

constexpr std::size_t kLongestQuotedLine = 300;
constexpr std::size_t kPrintedLinesShown = 40;
constexpr std::size_t kLimitsShown = 3, kKernelsShown = 20, kLinesShownOfKernel = 50;

/// Printable, without its indentation. Empty where the file or the line is not there.
std::string source_text(const Sources& sources, const SourceLine& at) {
  return shortened(trimmed(replaced(printable(trimmed(source_line(sources, at).value_or(""))), "\t", " ")),
                   kLongestQuotedLine);
}

void show_remark(Page& page, std::string_view label, std::string_view text, std::size_t indent) {
  if (text.empty()) return;
  page.pad_to(indent).add(label, label == "help" ? Tone::good : Tone::strong).add(": ");
  page.paragraph(text, indent + label.size() + 2);
}

void show_kernel_counters(Page& page, const KernelCounters& kernel, const Sources& sources) {
  page.gap().paragraph(fmt::format("kernel {}: {}, {}", kernel.name, counted(kernel.launches, "launch", "launches"),
                                   counted(kernel.totals[Counter::instructions], "warp instruction")),
                       0, Tone::strong);
  if (const Residency& residency = kernel.residency; residency.known()) {
    page.paragraph(
        fmt::format("registers: {} for each thread{}", residency.registers,
                    residency.spill_bytes > 0 ? fmt::format(", and {} bytes of spills", residency.spill_bytes) : ""),
        2);
    page.paragraph(fmt::format("occupancy: up to {:.0f}%; {}", 100 * residency.occupancy(), describe(residency)), 2);
  }
  for (const std::string& fact : counter_facts(kernel.totals)) page.paragraph(fact, 2);
  std::size_t lines = 0;
  for (const auto& [at, counters] : kernel.lines) {
    const std::vector<std::string> facts = counter_facts(counters);
    if (facts.empty() || ++lines > kLinesShownOfKernel) continue;
    show_location(page, {.at = at}, sources, 2);
    for (const std::string& fact : facts) page.paragraph(fact, 4);
  }
  if (lines > kLinesShownOfKernel) {
    show_remark(page, "note",
                "the kernel has " + counted(lines - kLinesShownOfKernel, "more line") +
                    " with counters; --html shows all of them",
                2);
  }
}

}  // namespace

void show_location(Page& page, const FindingLocation& location, const Sources& sources, std::size_t indent) {
  if (!location.at.known()) {
    page.paragraph(location.note, indent);
    return;
  }
  page.pad_to(indent).add(location_text(location.at), Tone::location).add("  ").paragraph(location.note, indent + 2);
  if (const std::string text = source_text(sources, location.at); !text.empty()) {
    page.pad_to(indent + 2).add("| ", Tone::faint).paragraph(text, indent + 8, Tone::strong);
  }
}

void show_compilation(Page& page, const Compilation& compilation) {
  if (compilation.output.empty() && compilation.notes.empty()) return;
  const Compilation shown = abridged(compilation);
  page.gap().verbatim(shown.output);
  for (const std::string& note : shown.notes) show_remark(page, "note", note, 0);
}

void show_findings(Page& page, std::span<const Finding> findings, const Sources& sources) {
  const auto [shown, left_out] = abridged(findings);
  for (const Finding& finding : shown) {
    const Severity severity = severity_of(finding);
    const std::string label = severity == Severity::unsupported
                                  ? "unsupported"
                                  : fmt::format("{}[{}]", name_of(severity), name_of(finding.kind));
    page.gap().add(label, severity == Severity::error ? Tone::bad : Tone::caution).add(": ");
    page.paragraph(finding.message, 4, Tone::strong);
    for (const FindingLocation& location : finding.locations) show_location(page, location, sources, 2);
    for (const std::string& note : finding.notes) show_remark(page, "note", note, 2);
    show_remark(page, "help", finding.help, 2);
  }
  if (!left_out.empty()) page.gap();
  for (const std::string& note : left_out) show_remark(page, "note", note, 0);
}

void show_check_details(Page& page, const Check& check, const Sources& sources, std::size_t indent) {
  if (check.passed) return;
  const Check shown = abridged(check);
  page.paragraph(shown.message, indent);
  for (const SourceLine& line : shown.lines) show_location(page, {.at = line}, sources, indent);
  for (const FindingLocation& step : check.trail.steps) {
    page.paragraph(step.note, indent);
    show_location(page, {.at = step.at}, sources, indent);
  }
  if (!check.trail.command.empty())
    page.pad_to(indent).add("more", Tone::good).add(": ").add(check.trail.command).end_line();
  show_remark(page, "help", check.help, indent);
}

void show_printed(Page& page, const LabResult& lab) {
  auto shown = std::ranges::find_if(lab.cases, &CaseResult::is_explained);
  if (shown == lab.cases.end()) {
    shown = std::ranges::min_element(
        lab.cases, {}, [](const CaseResult& result) { return std::pair(result.printed.empty(), result.passed); });
  }
  if (shown == lab.cases.end() || shown->hidden || shown->printed.empty()) return;
  page.gap().paragraph(fmt::format("printed on case {}:", shown->name), 0, Tone::strong);
  if (page.style().all_printed) {
    page.verbatim(shown->printed, "  | ");
    return;
  }
  std::size_t end = 0;
  for (std::size_t line = 0; line < kPrintedLinesShown; ++line)
    end = std::min(shown->printed.find('\n', end), shown->printed.size() - 1) + 1;
  page.verbatim(abridged_text(shown->printed.substr(0, end), kPrintedLinesShown), "  | ");
  if (end < shown->printed.size())
    page.paragraph("there is more; `cudalab grade " + lab.id + " --printed` shows all of it", 2);
}

void show_limits(Page& page, const Trace& trace, const Sources& sources) {
  const std::vector<KernelLimit> limits = kernel_limits(trace);
  const std::size_t most = page.style().counters ? kKernelsShown : kLimitsShown;
  for (const KernelLimit& limit : std::span(limits).first(std::min(limits.size(), most))) {
    const std::string roofline = limit.roofline.empty() ? "" : "; " + limit.roofline;
    show_remark(page, "speed", fmt::format("{}{} (modelled)", limit.summary, roofline), 0);
    if (limit.line.known()) show_location(page, {limit.line, "work on this line first"}, sources, 7);
    show_remark(page, "help", limit.advice, 7);
  }
  if (limits.size() > most)
    page.paragraph("--html shows what limits " + counted(limits.size() - most, "more kernel"), 7);
}

void show_counters(Page& page, const Trace& trace, const Sources& sources) {
  const std::vector<KernelCounters> kernels = counters_by_kernel(trace);
  for (std::size_t i = 0; i < std::min(kernels.size(), kKernelsShown); ++i)
    show_kernel_counters(page, kernels[i], sources);
  if (kernels.size() > kKernelsShown) {
    show_remark(page.gap(), "note",
                counted(kernels.size() - kKernelsShown, "more kernel") + " ran; --html shows the counters of all", 0);
  }
}

std::string check_details(const Check& check, const Sources& sources) {
  Page page({});
  show_check_details(page, check, sources, 0);
  return page.text();
}

std::string lab_details(const LabResult& lab) {
  Page page({});
  page.paragraph(problem_text(lab), 0);
  show_compilation(page, lab.compilation);
  show_findings(page, lab.findings, lab.sources);
  show_printed(page, lab);
  return page.text();
}

}  // namespace cudalab::report
