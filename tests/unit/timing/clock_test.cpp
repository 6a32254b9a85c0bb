#include "framework/timing/clock.hpp"

#include <doctest/doctest.h>

#include "tests/support/paths.hpp"

namespace cudalab::timing {
namespace {

using doctest::Approx;

/// The H100 with no fixed latencies, and copies at 1000 bytes a microsecond.
Profile round_profile() {
  Profile profile = load_profile(test::source_path("share/profiles/h100.yaml"));
  profile.latency_us = {};
  profile.gb_per_s.upload = profile.gb_per_s.download = 1;
  profile.gb_per_s.both_ways = 2;
  return profile;
}

Operation upload(std::uint64_t microseconds) {
  return {.kind = OpKind::copy, .bytes = 1000 * microseconds, .copy = {MemoryKind::pinned, MemoryKind::device}};
}

Operation download(std::uint64_t microseconds) {
  return {.kind = OpKind::copy, .bytes = 1000 * microseconds, .copy = {MemoryKind::device, MemoryKind::pinned}};
}

Operation kernel(std::uint32_t blocks, std::uint32_t threads) {
  KernelRecord record{.grid = {blocks}, .block = {threads}, .longest_warp = 10'000};
  record.residency.blocks = std::min(2048 / threads, 32U);
  record.totals[Counter::instructions] = record.longest_warp * blocks * threads / 32;
  Efforts& efforts = record.lines.emplace_back().efforts;
  efforts[Effort::issued] = efforts[Effort::steps] = static_cast<float>(record.totals[Counter::instructions]);
  return {.kind = OpKind::kernel, .kernel = record};
}

Period place(Clock& clock, Operation operation, double ready = 0, const Operation* previous = nullptr) {
  clock.schedule(operation, ready, previous);
  return {operation.start_us, operation.end_us};
}

}  // namespace

TEST_CASE("copies in one direction take turns, and the two directions overlap") {
  Clock clock(round_profile());
  CHECK(place(clock, upload(10)).end == 10);
  CHECK(place(clock, upload(10)).start == 10);
  CHECK(place(clock, download(10)).end == 10);
}

TEST_CASE("a device with one copy engine overlaps no copies") {
  Profile profile = round_profile();
  profile.copy_engines = 1;
  Clock clock(profile);
  place(clock, upload(10));
  CHECK(place(clock, download(10)).start == 10);
}

TEST_CASE("the two directions share the link") {
  Profile profile = round_profile();
  profile.gb_per_s.both_ways = 1.5;
  Clock clock(profile);
  place(clock, upload(10));
  CHECK(place(clock, download(10)).end == Approx(15));
}

TEST_CASE("a copy that is ready passes one that is not, where it fits") {
  Clock clock(round_profile());
  place(clock, upload(10), 100);
  CHECK(place(clock, upload(60)).start == 0);
  CHECK(place(clock, upload(60)).start == 110);
}

TEST_CASE("a pageable upload keeps the host busy, and moves meanwhile") {
  Clock clock(round_profile());
  Operation pageable = upload(1000);
  pageable.copy.from = MemoryKind::pageable;
  const double returned = clock.issue_cost(pageable);
  CHECK(returned > 10 * clock.issue_cost(upload(1000)));
  CHECK(place(clock, pageable, returned).start == Approx(round_profile().host_us.copy));
}

TEST_CASE("small kernels run side by side, and large ones share the device") {
  Clock small(round_profile()), large(round_profile());
  const double small_alone = place(small, kernel(1, 32)).end, large_alone = place(large, kernel(2640, 256)).end;
  CHECK(place(small, kernel(1, 32)).end == Approx(small_alone));
  CHECK(place(large, kernel(2640, 256)).end == Approx(2 * large_alone));
  CHECK(place(large, upload(1)).start == 0);
}

TEST_CASE("waiting for another engine costs a hand-off") {
  Profile profile = round_profile();
  profile.latency_us.handoff = 3;
  Clock clock(profile);
  Operation first = upload(10);
  clock.schedule(first, 0, nullptr);
  CHECK(place(clock, upload(10), 10, &first).start == 10);
  CHECK(place(clock, download(10), 10, &first).start == 13);
}

TEST_CASE("behind a very long queue with small gaps, work still neither overlaps nor goes missing") {
  constexpr int kQueued = 20'000;
  Clock clock(round_profile());
  for (int i = 0; i < kQueued; ++i) place(clock, upload(1), 2.0 * i);
  double end = 2.0 * kQueued - 1;
  for (int i = 0; i < 100; ++i, end += 5) REQUIRE(place(clock, upload(5)).start == end);
}

}  // namespace cudalab::timing
