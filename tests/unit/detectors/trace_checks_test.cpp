#include "framework/detectors/operations/trace_checks.hpp"

#include <doctest/doctest.h>

#include "tests/support/trace_builder.hpp"

namespace cudalab::detectors {
namespace {

using test::reading;
using test::writing;

constexpr ByteRange kLow{0, 8192}, kHigh{8192, 16384};

struct TwoStreams : test::TraceBuilder {
  TrackId one = stream(), two = stream();
  BufferId device = buffer(16384), host = buffer(16384, MemoryKind::pinned);
  ResourceId done = event();

  TwoStreams() {
    for (Resource& resource : trace.resources) resource.used = true;
  }

  std::string kinds() {
    check_trace(trace);
    std::string names;
    for (const Finding& finding : trace.findings)
      names += (names.empty() ? "" : " ") + std::string(name_of(finding.kind));
    return names;
  }
};

TEST_CASE_FIXTURE(TwoStreams, "a race names both sides, and one missing wait is one finding") {
  at(10).copy(one, reading(host, kLow), writing(device, kLow));
  at(11).kernel(two, {reading(device, {4096, 9000})});
  at(12).copy(two, reading(device, kLow), writing(host, kLow));
  REQUIRE(kinds() == "stream-race");
  const Finding& race = trace.findings[0];
  CHECK(race.message == "the kernel `work` can read a device buffer before the upload has written it");
  REQUIRE(race.locations.size() == 3);
  CHECK(race.locations[0].at.line == 11);
  CHECK(race.locations[0].note == "reads bytes 4096..8191 on stream 2");
  CHECK(race.locations[1].at.line == 10);
  CHECK(race.locations[2].at.line == 12);
}

TEST_CASE_FIXTURE(TwoStreams, "a wait before its record is the cause, and stands before the race") {
  at(5).wait(two, done);
  kernel(one, {writing(device, kLow)});
  record(done, one);
  kernel(two, {reading(device, kLow)});
  REQUIRE(kinds() == "unrecorded-event stream-race");
  CHECK(trace.findings[1].notes[0] == "the wait at line 5 does nothing, because its event has not been recorded yet");
}

TEST_CASE_FIXTURE(TwoStreams, "the first lap of a ring waits for nothing, rightly") {
  const ResourceId filled = event();
  wait(one, done);
  copy(one, reading(host, kLow), writing(device, kLow));
  record(filled, one);
  wait(two, filled);
  kernel(two, {reading(device, kLow)});
  record(done, two);
  CHECK(kinds().empty());
}

TEST_CASE_FIXTURE(TwoStreams, "data that is published through a flag") {
  const ByteSet flag({16000, 16004});
  const OpId producer = kernel(one, {writing(device, kLow), {device, AccessMode::atomic_write, flag}});
  kernel(two, {reading(device, kLow), {device, AccessMode::atomic_read, flag}});
  SUBCASE("races without a fence") { CHECK(kinds() == "stream-race"); }
  SUBCASE("is ordered by one") {
    trace.operations[producer].kernel = KernelRecord{.fenced = true};
    CHECK(kinds().empty());
  }
}

Access atomic(BufferId buffer, AccessMode mode, AtomicScope scope) {
  return {.buffer = buffer, .mode = mode, .bytes = ByteSet({0, 4}), .scope = scope};
}

TEST_CASE_FIXTURE(TwoStreams, "an atomic is atomic only within its scope") {
  const auto update = [&](AtomicScope scope) { return atomic(host, AccessMode::atomic_write, scope); };
  std::string expected;
  SUBCASE("device scope holds between launches") {
    kernel(one, {update(AtomicScope::device)});
    kernel(two, {update(AtomicScope::device)});
  }
  SUBCASE("block scope does not") {
    kernel(one, {update(AtomicScope::block)});
    kernel(two, {update(AtomicScope::device)});
    expected = "stream-race";
  }
  SUBCASE("system scope holds against the host") {
    kernel(one, {update(AtomicScope::system)});
    host_code({update(AtomicScope::system)});
  }
  SUBCASE("device scope does not") {
    kernel(one, {update(AtomicScope::device)});
    host_code({update(AtomicScope::system)});
    expected = "host-race";
  }
  SUBCASE("two volatile stores race") {
    kernel(one, {update(AtomicScope::none)});
    kernel(two, {update(AtomicScope::none)});
    expected = "stream-race";
  }
  SUBCASE("unless they are a handshake") {
    kernel(one, {update(AtomicScope::none)});
    kernel(two, {atomic(host, AccessMode::atomic_read, AtomicScope::none), update(AtomicScope::none)});
  }
  CHECK(kinds() == expected);
}

TEST_CASE_FIXTURE(TwoStreams,
                  "a load that only decides branches gets a warning against atomics, and an error otherwise") {
  Access guess = reading(device, {0, 4});
  guess.only_decides = true;
  kernel(one, {guess});
  Severity expected = Severity::warning;
  SUBCASE("an atomic") { kernel(two, {atomic(device, AccessMode::atomic_write, AtomicScope::device)}); }
  SUBCASE("a plain store") {
    kernel(two, {writing(device, {0, 4})});
    expected = Severity::error;
  }
  REQUIRE(kinds() == "stream-race");
  CHECK(severity_of(trace.findings[0]) == expected);
}

TEST_CASE_FIXTURE(TwoStreams, "a host wait between two streams") {
  kernel(one, {writing(host, kLow)});
  synchronize(one);
  SUBCASE("is reported when they share nothing") {
    kernel(two, {writing(device, kHigh)});
    CHECK(kinds() == "blocking-sync");
  }
  SUBCASE("is needed when the second reads the first's results") {
    kernel(two, {reading(host, kLow)});
    CHECK(kinds().empty());
  }
  SUBCASE("is needed when the host does, however much later") {
    kernel(two, {writing(device, kHigh)});
    host_code({reading(host, kLow)});
    CHECK(kinds().empty());
  }
  SUBCASE("is needed by a timer") {
    add({.kind = OpKind::clock_read});
    kernel(two, {writing(device, kHigh)});
    CHECK(kinds().empty());
  }
}

TEST_CASE_FIXTURE(TwoStreams, "default-stream work between two streams") {
  kernel(one, {writing(device, kLow)});
  kernel(kDefaultStream, {writing(device, kLow)});
  SUBCASE("is reported when they share nothing") {
    kernel(two, {writing(device, kHigh)});
    CHECK(kinds() == "default-stream-serialization");
  }
  SUBCASE("is fine on a chain of data") {
    kernel(two, {reading(device, kLow)});
    CHECK(kinds().empty());
  }
}

TEST_CASE_FIXTURE(TwoStreams, "a pageable upload") {
  Operation upload{.kind = OpKind::copy, .track = one, .call = "cudaMemcpyAsync", .asynchronous = true, .bytes = 8192};
  SUBCASE("is reported when it delays another stream") {
    add(upload);
    kernel(two, {});
    CHECK(kinds() == "pageable-async-copy");
  }
  SUBCASE("costs nothing on one stream") {
    add(upload);
    kernel(one, {});
    CHECK(kinds().empty());
  }
  SUBCASE("costs nothing when small") {
    upload.bytes = 64;
    add(upload);
    kernel(two, {});
    CHECK(kinds().empty());
  }
}

TEST_CASE_FIXTURE(TwoStreams, "a host timer that stops straight after a launch") {
  add({.kind = OpKind::clock_read});
  kernel(one, {});
  add({.kind = OpKind::clock_read});
  synchronize(one);
  SUBCASE("is reported") { CHECK(kinds() == "unsynchronized-timing"); }
  SUBCASE("times the launch on purpose if the clock is read again after the wait") {
    add({.kind = OpKind::clock_read});
    CHECK(kinds().empty());
  }
}

TEST_CASE_FIXTURE(TwoStreams, "an event timer that is read too early") {
  at(9).add({.kind = OpKind::not_ready, .call = "cudaEventElapsedTime"});
  SUBCASE("is reported") { CHECK(kinds() == "unsynchronized-timing"); }
  SUBCASE("is being polled if it is read again") {
    at(9).add({.kind = OpKind::elapsed_time});
    CHECK(kinds().empty());
  }
}

TEST_CASE_FIXTURE(TwoStreams, "what is never released") {
  trace.buffers[device].released = false;
  SUBCASE("is a leak") { CHECK(kinds() == "leak"); }
  SUBCASE("is not held against a run that was cut short") {
    trace.complete = false;
    CHECK(kinds().empty());
  }
}

}  // namespace
}  // namespace cudalab::detectors
