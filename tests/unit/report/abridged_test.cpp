#include "grader/report/abridged.hpp"

#include "framework/support/text.hpp"
#include "grader/report/formats/formats.hpp"
#include "grader/report/formats/github.hpp"
#include "grader/report/formats/html/page.hpp"
#include "grader/report/formats/json.hpp"
#include "grader/report/text/terminal.hpp"
#include "tests/unit/report/sample.hpp"

namespace cudalab::test {
namespace {

using namespace report;

std::string many_lines(const std::string& line) {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += line + "\n";
  return text;
}

/// Everything that can be long is long, and one leak comes after all the races.
LabResult flooded_lab() {
  LabResult lab = failing_lab();
  Finding race = sample_race();
  race.locations.resize(30, race.locations.back());
  race.notes.resize(30, "a note");
  lab.findings.assign(300, race);
  lab.findings.push_back({.kind = FindingKind::leak, .message = "the only leak"});
  lab.checks[1].message = many_lines("wrong");
  lab.checks[1].lines.resize(3000, sample_line(4));
  lab.compilation.output = many_lines("a warning");
  lab.compilation.diagnostics.resize(3000, {sample_line(1), false, "a warning"});
  lab.cases[1].printed = many_lines("printed");
  return lab;
}

}  // namespace

TEST_CASE("every report that people read stays short, keeps each kind, and says what it left out") {
  const Result result{.labs = {flooded_lab()}};
  std::vector<std::string> texts{terminal_report(result, {}), github_summary(result), github_annotations(result, "/")};
  for (const Format& format : formats()) {
    const bool shows_findings = !contains({"--json", "--sarif", "--write-accepted", "--csv", "--trace"}, format.flag);
    if (shows_findings) texts.push_back(format.for_grade(result));
  }
  for (const std::string& text : texts) {
    CHECK(text.size() < 100'000);
    CHECK(mentions(text, "the only leak"));
    CHECK(mentions(text, "290 more `stream-race` findings are not shown"));
  }
  CHECK(lines_of(texts.front()).size() < 600);
  for (const char* note : {"22 more source lines", "22 more notes", "2960 more lines", "2850 more lines"}) {
    CHECK(mentions(texts.front(), note));
  }
  CHECK_FALSE(mentions(json_report(result), "not shown"));
}

TEST_CASE("warnings never push out an error, of the compiler or of the same kind of finding") {
  std::vector<Finding> findings(50, {.kind = FindingKind::stream_race, .severity = Severity::warning});
  findings.push_back(sample_race());
  CHECK(severity_of(abridged(findings).shown.back()) == Severity::error);

  Compilation compilation = flooded_lab().compilation;
  compilation.diagnostics.push_back({sample_line(7), true, "expected a ;"});
  CHECK(abridged(compilation).diagnostics.front().is_error);
  CHECK(abridged(compilation).notes ==
        std::vector<std::string>{"the first error is at labs/pipe/pipe.cu:7: expected a ;"});
}

TEST_CASE("the page draws the first part of a very long timeline, and says so") {
  Trace trace = trace_with_streams(1);
  for (int i = 0; i < 20'005; ++i) add_operation(trace, OpKind::fill, 1, i, i + 1);
  const std::string page = html_report(ProgramResult{.traces = {std::make_shared<const Trace>(std::move(trace))}});
  CHECK(mentions(page, "the first 20000 of 20005 operations"));
  CHECK(mentions(page, ",19999]"));
}

}  // namespace cudalab::test
