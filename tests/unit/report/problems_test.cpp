#include "grader/report/text/problems.hpp"

#include "grader/report/text/markdown.hpp"
#include "grader/report/text/terminal.hpp"
#include "grader/result/timing.hpp"
#include "tests/unit/report/sample.hpp"

namespace cudalab::test {
namespace {

constexpr report::TerminalStyle kNarrowScreen{.columns = 80};

LabResult lab_with_findings(std::vector<Finding> findings) {
  return {.id = "pipe",
          .status = LabStatus::fail,
          .checks = {{.id = "output", .title = "output is right", .message = "out[3] is wrong"},
                     {.id = "findings", .title = "no errors", .message = "there is an error"},
                     {.id = "overlap", .title = "copies overlap", .skipped = true}},
          .findings = std::move(findings),
          .sources = sample_sources()};
}

std::vector<std::string> labels_of(const LabResult& lab) {
  std::vector<std::string> labels;
  for (const std::string& problem : report::problems_of(lab, kNarrowScreen, 18)) {
    labels.push_back(problem.substr(0, problem.find(':')));
  }
  return labels;
}

TEST_CASE("a cause is shown before its effects, and nothing twice") {
  using Labels = std::vector<std::string>;
  const Finding unwritten{.kind = FindingKind::uninitialized_read, .message = "it is unwritten"};
  const Finding failed_launch{.kind = FindingKind::api_error, .message = "the launch failed"};
  const Finding leak{.kind = FindingKind::leak, .message = "it is not freed"};
  const Finding byte_fill{.kind = FindingKind::memset_value, .message = "it sets each byte"};
  CHECK(labels_of(lab_with_findings({failed_launch, unwritten, sample_race(), leak})) ==
        Labels{"error[api-error]", "error[stream-race]", "error[uninitialized-read]", "failed check"});

  LabResult lab = lab_with_findings({leak, byte_fill});
  lab.checks[1].passed = true;
  CHECK(labels_of(lab) == Labels{"warning[memset-value]", "failed check"});

  // An error on a hidden case is not among the findings, so only the check can speak of it.
  lab = lab_with_findings({});
  lab.checks[0].passed = true;
  CHECK(mentions(report::problems_of(lab, kNarrowScreen, 18).at(0), "there is an error"));

  lab.compilation = failed_compilation();
  CHECK(labels_of(lab) == Labels{"compiler error"});
  CHECK(mentions(report::problems_of(lab, kNarrowScreen, 18).at(0), "call cudaDeviceSynchronize"));
}

TEST_CASE("every lab that has not passed has a problem to show") {
  for (const LabResult& lab : sample_result().labs) {
    const std::vector<std::string> problems = report::problems_of(lab, kNarrowScreen, 18);
    CHECK(problems.empty() == (lab.status == LabStatus::pass));
    for (const std::string& problem : problems) CHECK_FALSE(problem.empty());
  }
}

TEST_CASE("a long problem loses notes to fit the screen, but not its two lines or its help") {
  Finding race = sample_race();
  race.notes.assign(30, "a detail");
  race.notes.emplace_back("this was found on the case `two`");
  const std::string shown = report::problems_of(lab_with_findings({race}), kNarrowScreen, 12).at(0);
  CHECK(report::screen_rows(shown, 80).size() == 12);
  for (const char* part : {"pipe.cu:5", "pipe.cu:4", "the case `two`", "help: record an event"})
    CHECK(mentions(shown, part));
}

TEST_CASE("a row that is too long goes on in the next, in its colour") {
  using Rows = std::vector<std::string>;
  CHECK(report::screen_rows("abcd\n\n\tx\n", 4) == Rows{"abcd", "", "    ", "x"});
  CHECK(report::screen_rows("\u00e9\u00e9\u00e9\n", 2) == Rows{"\u00e9\u00e9", "\u00e9"});
  CHECK(report::screen_rows("\x1b[1mabc\x1b[0md\n", 2) == Rows{"\x1b[1mab\x1b[0m", "\x1b[1mc\x1b[0md"});
}

TEST_CASE("a README keeps its headings and numbered steps on a terminal") {
  report::Page page(kNarrowScreen);
  report::show_markdown(page,
                        "# Task\r\nRead [this](a.md).\r\n\r\n1. one\r\n   more\r\n2. two\r\n\r\n![A tile.](t.svg)\r\n");
  CHECK(page.text() == "# Task\nRead this.\n\n1. one more\n2. two\n\n[Figure t.svg: A tile.]\n");
}

TEST_CASE("set-up is left out of the time, but not while the GPU works, and waits are not") {
  Trace trace = trace_with_streams(1);
  CHECK(ms_without_setup(trace) == 0);
  add_operation(trace, OpKind::allocate, 0, 0, 1000);
  add_operation(trace, OpKind::kernel, 1, 1000, 2000);
  add_operation(trace, OpKind::allocate, 0, 1500, 3000);
  add_operation(trace, OpKind::copy, 1, 4000, 5000);
  add_operation(trace, OpKind::release, 0, 5000, 9000);
  CHECK(ms_without_setup(trace) == doctest::Approx(3));
}

TEST_CASE("the challenge follows only a pass, and names the clock of each time") {
  const WorkTime modelled{
      .student_ms = 0.008, .solution_ms = 0.005, .limit = HardwareLimit{Limiter::memory, 0.002}, .best_ms = 0.01};
  LabResult lab{
      .id = "pipe",
      .status = LabStatus::pass,
      .timing = {{.work = modelled}, {.clock = ClockKind::measured, .work = WorkTime{.student_ms = 2, .best_ms = 1}}}};
  const std::string text = report::terminal_report(lab, {});
  CHECK(mentions(text, "you reach 25% of the hardware's limit: the GPU needs 2.00 us to move your kernels' data"));
  CHECK(mentions(text, "a new best modelled time: 8.00 us; it was 10.0 us"));
  CHECK(mentions(text, "your best measured time is 1.00 ms; this answer takes 2.00 ms"));
  CHECK(mentions(report::success_text(lab, {}), "This earns no points"));
  lab.status = LabStatus::fail;
  CHECK_FALSE(mentions(report::terminal_report(lab, {}), "challenge"));
}

}  // namespace
}  // namespace cudalab::test
