#include "grader/report/text/safe_text.hpp"

#include <nlohmann/json.hpp>

#include "framework/support/text.hpp"
#include "grader/report/formats/csv.hpp"
#include "grader/report/formats/github.hpp"
#include "grader/report/formats/gradescope.hpp"
#include "grader/report/formats/html/page.hpp"
#include "grader/report/formats/json.hpp"
#include "grader/report/formats/junit.hpp"
#include "grader/report/formats/perfetto.hpp"
#include "grader/report/formats/prairielearn.hpp"
#include "grader/report/text/terminal.hpp"
#include "tests/unit/report/sample.hpp"

namespace cudalab::test {
namespace {

using namespace report;

/// The sample lab with `text` wherever a student's text can stand.
Result result_holding(const std::string& text) {
  LabResult lab = failing_lab();
  const SourceLine at{text, 1};
  lab.problem = text;
  lab.compilation = {.output = text, .diagnostics = {{at, true, text}}, .notes = {text}};
  lab.checks[1].message = lab.checks[1].help = lab.cases[1].printed = text;
  lab.checks[1].lines = {at};
  lab.findings = {{.message = text, .locations = {{at, text}}, .notes = {text}, .help = text}};
  lab.sources = {{text, text}};
  Trace trace = *sample_trace(1, true);
  trace.buffers[0].name = trace.operations[3].kernel->name = trace.findings[0].message = text;
  trace.operations[3].at = trace.operations[3].kernel->lines[0].at = at;
  lab.timing[0].student_trace = std::make_shared<const Trace>(trace);
  return {.labs = {lab}};
}

}  // namespace

TEST_CASE("printable keeps ordinary text and spells out the rest") {
  CHECK(printable("é 流 😀\ta\r\nb\n") == "é 流 😀\ta\nb\n");
  CHECK(printable("\xef\xbb\xbfint") == "int");
  CHECK(printable(std::string("\x1b[2J\r\x7f\0", 7)) == R"(\x1b[2J\x0d\x7f\x00)");
  CHECK(printable("\xc2\x9b\xef\xbf\xbf") == R"(\xc2\x9b\xef\xbf\xbf)");
  CHECK(printable("caf\xe9!\xe4\xb8") == "caf\xef\xbf\xbd!\xef\xbf\xbd");
  CHECK(printable_line("a\nb") == R"(a\nb)");
  CHECK(shortened("a流b", 3) == "a...");
}

TEST_CASE("no format passes on control characters or invalid UTF-8") {
  const Result result = result_holding("\x1b]0;title\x07 \xff\xfe \xc2\x9b");
  for (const std::string& text :
       {terminal_report(result, {.counters = true}), json_report(result), junit_report(result), csv_report(result),
        github_annotations(result, "/"), github_summary(result), gradescope_report(result), prairielearn_report(result),
        html_report(result), perfetto_report(result)}) {
    CHECK(mentions(text, "title"));
    CHECK(text.find_first_of("\x1b\x07\x9b") == std::string::npos);
    CHECK_FALSE(mentions(text, "\\u001b"));
    CHECK_NOTHROW(static_cast<void>(nlohmann::json(text).dump()));
  }
}

TEST_CASE("markup stays text") {
  const Result result = result_holding("</script><!--\"><img src=x>]]>{title}");
  for (const std::string& text : {html_report(result), junit_report(result)}) {
    CHECK_FALSE(mentions(text, "<img"));
    CHECK_FALSE(mentions(text, "<!--"));
    CHECK(mentions(text, "&quot;&gt;&lt;img src=x&gt;]]&gt;{title}"));
  }
}

TEST_CASE("a fence in a student's text does not end the summary's") {
  const std::string summary = github_summary(result_holding("\n````\n# heading\n"));
  CHECK(mentions(summary, "\n`````text\n"));
  CHECK(summary.ends_with("\n`````\n\n</details>\n"));
}

TEST_CASE("a student's text gives no workflow command") {
  const Result result = result_holding("a,line=9::100%\n::add-mask::x");
  const std::string annotations = github_annotations(result, std::filesystem::current_path());
  CHECK(mentions(annotations,
                 "file=a%2Cline=9%3A%3A100%25%0A%3A%3Aadd-mask%3A%3Ax,line=1::a,line=9::100%25%0A::add-mask"));
  CHECK_FALSE(mentions(annotations, "\n::add-mask"));

  const std::string log = without_workflow_commands(terminal_report(result, {}));
  const std::vector<std::string_view> lines = lines_of(log);
  CHECK(lines.front().starts_with("::stop-commands::"));
  CHECK(lines.back() == std::string(lines.front().substr(15)) + "::");
  CHECK_FALSE(without_workflow_commands("other\n").starts_with(lines.front()));
}

TEST_CASE("a CSV field is never a formula") {
  CHECK(csv_row({"=1+1", "+1", "-1+1", "@a", " =1", "\t=1"}) == "'=1+1,'+1,'-1+1,'@a,' =1,\"'\t=1\"\r\n");
  CHECK(csv_row({"", "-2.5", "a,\"b\"", "x;=1", "Zoë"}) == ",-2.5,\"a,\"\"b\"\"\",\"x;=1\",Zoë\r\n");
}

}  // namespace cudalab::test
