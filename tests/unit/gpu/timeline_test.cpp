#include "framework/backends/gpu/timeline.hpp"

#include <doctest/doctest.h>

using namespace cudalab;
using namespace cudalab::gpu;

TEST_CASE("activities become operations in the order that they started, on numbered streams") {
  Activity kernel{.kind = ActivityKind::kernel, .stream = 14, .start_ns = 5000, .end_ns = 7500, .grid = {4, 1, 1}};
  kernel.name.set("_Z3addIfEvPT_i");
  const Activity upload{
      .kind = ActivityKind::copy, .stream = 13, .from = MemoryType::pinned, .end_ns = 4000, .bytes = 64};
  const Activity fill{.kind = ActivityKind::fill, .stream = 7, .start_ns = 8000, .end_ns = 9000};
  const Trace trace = trace_of({kernel, fill, upload}, 7);

  REQUIRE(trace.operations.size() == 3);
  CHECK(trace.clock == ClockKind::measured);
  CHECK(trace.operations[0].is_upload());
  CHECK(trace.operations[1].kernel->name == "add<float>");
  CHECK(trace.operations[1].end_us == 7.5);
  CHECK(describe(trace.tracks[trace.operations[0].track]) == "stream 1");
  CHECK(describe(trace.tracks[trace.operations[1].track]) == "stream 2");
  CHECK(describe(trace.tracks[trace.operations[2].track]) == "the default stream");
}

TEST_CASE("rubbish from the student's process still gives a sound trace") {
  Activity rubbish{
      .kind = ActivityKind{99}, .stream = 0xffffffff, .from = MemoryType{99}, .start_ns = -5, .end_ns = -9};
  Activity unended{.kind = ActivityKind::kernel};
  unended.name.bytes.fill('x');
  const Trace trace = decode_trace(encode(trace_of({rubbish, unended}, 0)));
  CHECK(trace.operations[0].start_us == 0);
  CHECK(trace.operations[0].end_us == 0);
  CHECK(trace.operations[1].kernel->name.size() == unended.name.bytes.size());
}
