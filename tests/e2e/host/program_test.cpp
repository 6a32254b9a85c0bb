#include "tests/e2e/host/program.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "framework/backends/emulated/run.hpp"
#include "framework/support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::test {
namespace {

std::string summary_of(const backends::RunOutcome& outcome) {
  std::string text = outcome.out.substr(0, 500) + outcome.err.substr(0, 500);
  for (const Finding& finding : outcome.trace.findings) {
    text += "\n" + std::string(name_of(finding.kind)) + ": " + finding.message;
    for (const FindingLocation& location : finding.locations) text += " @" + std::to_string(location.at.line);
  }
  return text;
}

}  // namespace

Program::Program(const std::string& name, const std::string& glue) {
  const std::filesystem::path folder = source_path("tests/e2e/host/programs");
  text_ = read_file(folder / name);
  build_ = compile::build({.sources = {folder / name}, .headers = {folder / "scenarios.h"}, .glue = glue});
  REQUIRE_MESSAGE(build_.succeeded, build_.output);
}

backends::RunOutcome Program::run(std::vector<std::string> arguments, const Limits& limits) const {
  return backends::run_on_emulator(build_, {.program_arguments = std::move(arguments), .limits = limits});
}

int Program::line_of(std::string_view mark) const { return line_marked(text_, "at: " + std::string(mark)); }

void Program::check_finding(const backends::RunOutcome& outcome, FindingKind kind, std::string_view mark,
                            std::string_view words) const {
  INFO(summary_of(outcome));
  CHECK(outcome.trace.findings.size() == 1);
  if (outcome.trace.findings.empty()) return;
  const Finding& finding = outcome.trace.findings.front();
  CHECK(finding.kind == kind);
  CHECK(finding.message.find(words) != std::string::npos);
  if (!mark.empty()) CHECK((finding.locations.empty() ? 0 : finding.locations.front().at.line) == line_of(mark));
}

void Program::check_host_race(const backends::RunOutcome& outcome, std::string_view mark) const {
  check_finding(outcome, FindingKind::host_race, {});
  if (outcome.trace.findings.empty()) return;
  INFO(summary_of(outcome));
  const std::vector<FindingLocation>& sides = outcome.trace.findings.front().locations;
  const int line = line_of(mark);
  CHECK(std::any_of(sides.begin(), sides.end(), [&](const FindingLocation& side) { return side.at.line == line; }));
}

void check_clean(const backends::RunOutcome& outcome) {
  INFO(summary_of(outcome));
  CHECK(outcome.ending == backends::Ending::returned);
  CHECK(outcome.exit_code == 0);
  CHECK(outcome.trace.findings.empty());
}

}  // namespace cudalab::test
