#include "grader/report/text/text_diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/report/abridged.hpp"
#include "grader/report/activity.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

constexpr std::size_t kLongestQuotedLine = 300;
constexpr std::size_t kPrintedLinesShown = 40;
constexpr std::size_t kKernelsShown = 20, kLinesShownOfKernel = 50;

/// Printable, without its indentation. Empty where the file or the line is not there.
std::string source_text(const Sources& sources, const SourceLine& at) {
  const auto file = sources.find(at.file);
  if (file == sources.end()) return {};
  const std::vector<std::string_view> lines = lines_of(file->second);
  if (static_cast<std::size_t>(at.line) > lines.size()) return {};
  return shortened(trimmed(replaced(printable(trimmed(lines[at.line - 1])), "\t", " ")), kLongestQuotedLine);
}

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

void show_remark(Page& page, std::string_view label, std::string_view text, std::size_t indent) {
  if (text.empty()) return;
  page.pad_to(indent).add(label, label == "help" ? Tone::good : Tone::strong).add(": ");
  page.paragraph(text, indent + label.size() + 2);
}

void show_kernel_counters(Page& page, const KernelCounters& kernel, const Sources& sources) {
  page.gap().paragraph(fmt::format("kernel {}: {}, {}", kernel.name, counted(kernel.launches, "launch", "launches"),
                                   counted(kernel.totals[Counter::instructions], "warp instruction")),
                       0, Tone::strong);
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
  show_remark(page, "help", check.help, indent);
}

void show_printed(Page& page, const LabResult& lab) {
  const CaseResult* shown = nullptr;
  for (const CaseResult& result : lab.cases) {
    if (result.hidden || result.printed.empty()) continue;
    if (shown == nullptr || (shown->passed && !result.passed)) shown = &result;
  }
  if (shown == nullptr) return;
  page.gap().paragraph(fmt::format("printed on case {}:", shown->name), 0, Tone::strong);
  page.verbatim(abridged_text(shown->printed, kPrintedLinesShown), "  | ");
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
