#include <nlohmann/json.hpp>

#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "grader/report/formats/accepted.hpp"
#include "grader/report/formats/csv.hpp"
#include "grader/report/formats/formats.hpp"
#include "grader/report/formats/github.hpp"
#include "grader/report/formats/gradescope.hpp"
#include "grader/report/formats/html/page.hpp"
#include "grader/report/formats/json.hpp"
#include "grader/report/formats/junit.hpp"
#include "grader/report/formats/perfetto.hpp"
#include "grader/report/formats/prairielearn.hpp"
#include "grader/report/formats/sarif.hpp"
#include "grader/report/text/terminal.hpp"
#include "tests/unit/report/sample.hpp"

namespace cudalab::test {

using namespace report;

TEST_CASE("each format matches its golden file") {
  const Result result = sample_result();
  check_golden("grade.txt", terminal_report(result, {.columns = 80, .next_steps = true}));
  check_golden("run.txt", terminal_report(sample_program(), {.columns = 80, .counters = true, .next_steps = true}));
  check_golden("grade.json", json_report(result));
  check_golden("run.json", json_report(sample_program()));
  check_golden("run-not-compiled.json", json_report(ProgramResult{.compilation = failed_compilation()}));
  check_golden("junit.xml", junit_report(result));
  check_golden("github-annotations.txt", github_annotations(result, std::filesystem::current_path()));
  check_golden("github-summary.md", github_summary(result));
  check_golden("gradescope.json", gradescope_report(result));
  check_golden("prairielearn.json", prairielearn_report(graded_result()));
  check_golden("grades.csv", csv_report(result));
  check_golden("perfetto.json", perfetto_report(sample_program()));
  check_golden("accepted.yaml", accepted_report(sample_program()));

  const auto in_any_release = [](const std::string& log) {
    return replaced(log, '"' + std::string(version()) + '"', "\"0\"");
  };
  ProgramResult with_accepted = sample_program();
  with_accepted.accepted.push_back(
      {{.kind = FindingKind::leak, .message = "x[0](1)", .locations = located({"/a b.cu", 3})}, "old"});
  check_golden("run.sarif", in_any_release(sarif_report(with_accepted)));
  check_golden("grade.sarif", in_any_release(sarif_report(result)));
}

TEST_CASE("the page's data matches its golden file") {
  const std::string page = html_report(Result{.labs = {failing_lab()}});
  const std::size_t start = page.find("{\"reasons\"");
  check_golden("page-data.json", page.substr(start, page.find("</script>") - start) + "\n");
}

TEST_CASE("each format recognises what it writes, so that it can be written again") {
  const ScratchFolder folder;
  const auto is_recognised = [&](const std::string& text) {
    write_file(folder.path() / "report", text);
    return is_own_report(folder.path() / "report");
  };
  for (const Format& format : formats()) {
    INFO(format.flag);
    if (format.for_grade != nullptr) {
      for (const Result& result : {sample_result(), graded_result(), Result{}})
        CHECK(is_recognised(format.for_grade(result)));
      CHECK_FALSE(is_recognised(format.for_grade(sample_result()) + "my notes\n"));
    }
    if (format.for_run == nullptr) continue;
    CHECK_FALSE(is_recognised(format.for_run(sample_program()) + "my notes\n"));
    CHECK(is_recognised(format.for_run(sample_program())));
    CHECK(is_recognised(format.for_run({.compilation = failed_compilation()})));
  }
}

TEST_CASE("nothing measured enters the emulator's JSON") {
  Result result{.labs = {failing_lab()}};
  const std::string before = json_report(result);
  Timing& timing = result.labs[0].timing[0];
  timing.cpu_reference_ms = 99;
  CHECK(json_report(result) == before);
  timing.clock = ClockKind::measured;
  CHECK(nlohmann::json::parse(json_report(result))["labs"][0]["timing"][0]["cpu_reference_ms"] == 99);
}

TEST_CASE("a lab that needs staff has no score anywhere") {
  for (const LabStatus status : {LabStatus::unsupported, LabStatus::error}) {
    Result result{.labs = {failing_lab()}};
    result.labs[0].status = status;
    CHECK(mentions(csv_report(result), ",,10,yes,"));
    CHECK(mentions(junit_report(result), R"(failures="0" errors="1")"));
    CHECK(mentions(terminal_report(result, {}), "not graded"));
    const auto prairielearn = nlohmann::json::parse(prairielearn_report(result));
    CHECK(prairielearn["gradable"] == false);
    CHECK_FALSE(prairielearn.contains("score"));
    const auto gradescope = nlohmann::json::parse(gradescope_report(result));
    CHECK(gradescope["extra_data"]["needs_staff"][0] == "pipe");
    REQUIRE(gradescope["tests"].size() == 1);
    CHECK_FALSE(gradescope["tests"][0].contains("score"));
    CHECK_FALSE(gradescope.contains("score"));
    CHECK(is_gradescope_report(gradescope_report(result)));
  }
}

TEST_CASE("the services' size limits hold for a flood of text") {
  for (const char letter : {'"', '`', '\x01'}) {
    Result result{.labs = {failing_lab()}};
    result.labs[0].compilation.output = result.labs[0].checks[1].message = std::string(600'000, letter);
    CHECK(prairielearn_report(result).size() < 1 << 20);
    CHECK(github_summary(result).size() < 1 << 20);
  }
}

TEST_CASE("the model answer's lines stay out of the page and the trace") {
  Result result{.labs = {failing_lab()}};
  Trace solution = *sample_trace(1, false);
  solution.operations[0].at.file = "solutions/secret.cu";
  result.labs[0].timing[0].solution_trace = std::make_shared<const Trace>(solution);
  CHECK_FALSE(mentions(html_report(result), "secret"));
  CHECK_FALSE(mentions(perfetto_report(result), "secret"));
}

}  // namespace cudalab::test
