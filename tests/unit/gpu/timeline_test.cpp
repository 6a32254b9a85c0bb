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

TEST_CASE("the pieces of a prefetch become one operation, on the host's track") {
  const auto piece = [](MemoryType to, std::int64_t start_ns) {
    return Activity{
        .kind = ActivityKind::prefetch, .to = to, .start_ns = start_ns, .end_ns = start_ns + 500, .bytes = 8};
  };
  const Activity kernel{.kind = ActivityKind::kernel, .stream = 14, .start_ns = 3000, .end_ns = 4000};
  const Trace trace = trace_of({kernel, piece(MemoryType::device, 2000), piece(MemoryType::device, 1000),
                                piece(MemoryType::device, 5000), piece(MemoryType::pageable, 6000)},
                               7);

  REQUIRE(trace.operations.size() == 4);
  CHECK(trace.tracks.size() == 2);
  const Operation& first = trace.operations[0];
  CHECK(first.kind == OpKind::migration);
  CHECK(trace.tracks[first.track].kind == TrackKind::host_thread);
  CHECK(first.start_us == 1);
  CHECK(first.end_us == 2.5);
  CHECK(first.bytes == 16);
  CHECK(describe(trace.tracks[trace.operations[1].track]) == "stream 1");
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
