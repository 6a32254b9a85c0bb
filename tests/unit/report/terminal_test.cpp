#include "grader/report/text/terminal.hpp"

#include "framework/support/text.hpp"
#include "grader/report/activity.hpp"
#include "grader/report/text/safe_text.hpp"
#include "grader/report/text/text_timeline.hpp"
#include "grader/report/timeline_rows.hpp"
#include "grader/result/timing.hpp"
#include "tests/unit/report/sample.hpp"

namespace cudalab::test {
namespace {

using namespace report;

std::string timeline_text(const Trace& trace) {
  Page page({.columns = 80});
  draw_timeline(page, trace);
  return page.text();
}

}  // namespace

TEST_CASE("the report fits the terminal, and without one no message is broken") {
  for (const std::size_t columns : {60, 80, 132}) {
    const std::string text = terminal_report(failing_lab(), {.columns = columns, .counters = true, .next_steps = true});
    for (const std::string_view line : lines_of(text)) CHECK(width_of(line) <= columns);
  }
  CHECK(mentions(terminal_report(failing_lab(), {}), sample_race().message));
}

TEST_CASE("the timeline draws a prefetch, unless it moves nothing") {
  Trace trace = trace_with_streams(1);
  add_operation(trace, OpKind::migration, 1, 0, 0);
  add_operation(trace, OpKind::kernel, 1, 90, 100);
  CHECK(mentions(timeline_text(trace), "device work: 10.0 us"));
  trace.operations.front().end_us = 90;
  CHECK(mentions(timeline_text(trace), "device work: 100 us"));
  CHECK(mentions(timeline_text(trace), "░ prefetch"));
}

TEST_CASE("colour is there only when asked for") {
  CHECK(mentions(terminal_report(failing_lab(), {.colour = true}), "\x1b[1;31mFAIL\x1b[0m"));
  CHECK_FALSE(mentions(terminal_report(failing_lab(), {}), "\x1b"));
}

TEST_CASE("a source saved with CRLF and a byte-order mark is quoted as a clean one is") {
  LabResult lab = failing_lab();
  std::string& source = lab.sources.begin()->second;
  source = "\xef\xbb\xbf" + replaced(source, "\n", "\r\n");
  CHECK(terminal_report(lab, {.counters = true}) == terminal_report(failing_lab(), {.counters = true}));
}

TEST_CASE("a line beyond the file, or in no file of the student's, is named but not quoted") {
  LabResult lab = failing_lab();
  lab.findings[0].locations = {{sample_line(99), "far"}, {{"other.cu", 1}, "elsewhere"}};
  CHECK(mentions(terminal_report(lab, {}), "pipe.cu:99  far\n  other.cu:1  elsewhere\n  note:"));
}

TEST_CASE("a GPU's run is labelled measured, and its notes stand under it") {
  ProgramResult result = sample_program();
  Trace measured = trace_with_streams(0);
  measured.clock = ClockKind::measured;
  measured.duration_us = 2500;
  result.traces.push_back(std::make_shared<const Trace>(measured));
  result.notes = {"there is no timeline"};
  CHECK(mentions(terminal_report(result, {}), "time: 2.50 ms measured, Test GPU\nnote: there is no timeline\n"));
}

TEST_CASE("a hundred streams share eight rows") {
  Trace trace = trace_with_streams(100);
  for (TrackId track = 1; track <= 100; ++track)
    add_operation(trace, OpKind::kernel, track, track * 4.0, track * 4.0 + 6);
  check_golden("hundred-streams.txt", timeline_text(trace));
}

TEST_CASE("a short kernel shows between long copies, and work of no length is drawn") {
  Trace trace = trace_with_streams(1);
  add_operation(trace, OpKind::copy, 1, 0, 1000);
  add_operation(trace, OpKind::kernel, 1, 1000, 1001);
  add_operation(trace, OpKind::copy, 1, 1001, 2100);
  CHECK(mentions(timeline_text(trace), "▓█▓"));

  Trace instant = trace_with_streams(1);
  CHECK(timeline_text(instant).empty());
  add_operation(instant, OpKind::kernel, 1, 5, 5);
  CHECK(mentions(timeline_text(instant), "stream 1  █\n"));
}

TEST_CASE("overlapping operations get rows of their own, and their time counts once") {
  Trace trace = trace_with_streams(1);
  add_operation(trace, OpKind::kernel, 1, 0, 1000);
  add_operation(trace, OpKind::kernel, 1, 500, 1500);
  add_operation(trace, OpKind::kernel, 1, 2000, 3000);
  const std::vector<TimelineRow> rows = timeline_rows(trace);
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].operations == std::vector<OpId>{0, 2});
  CHECK(rows[1].label == "stream 1 (2)");
  CHECK(timings_of({.traces = {std::make_shared<const Trace>(trace)}})[0].kernels_ms == 2.5);
}

}  // namespace cudalab::test
