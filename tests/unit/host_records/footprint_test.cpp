#include "framework/host/tracking/records/footprint.hpp"

#include <doctest/doctest.h>

#include <random>
#include <set>

namespace cudalab::host {
namespace {

constexpr std::uint64_t kBase = 0x30'0000'0000;

std::vector<protocol::AccessRun> runs_of(Footprint& footprint) {
  std::vector<protocol::AccessRun> runs;
  footprint.take({.site = 7, .mode = 1}, runs);
  return runs;
}

TEST_CASE("a walk through an array is one range, in either direction") {
  for (const bool backwards : {false, true}) {
    Footprint footprint;
    for (std::uint64_t i = 0; i < 100'000; ++i) {
      const std::uint64_t address = kBase + 4 * (backwards ? 99'999 - i : i);
      footprint.add({address, address + 4});
    }
    const auto runs = runs_of(footprint);
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].address == kBase);
    CHECK(runs[0].length == 400'000);
    CHECK(runs[0].count == 1);
    CHECK(runs[0].site == 7);
    CHECK(runs[0].mode == 1);
    CHECK(runs_of(footprint).empty());
  }
}

TEST_CASE("bytes can be taken out again") {
  Footprint footprint;
  footprint.add({kBase, kBase + 100});
  footprint.remove({kBase, kBase + 4});
  const auto runs = runs_of(footprint);
  REQUIRE(runs.size() == 1);
  CHECK(runs[0].address == kBase + 4);
  CHECK(runs[0].length == 96);
}

TEST_CASE("one field of each struct is one run") {
  Footprint footprint;
  for (std::uint64_t i = 0; i < 100'000; ++i) footprint.add({kBase + 12 * i + 2, kBase + 12 * i + 10});
  const auto runs = runs_of(footprint);
  REQUIRE(runs.size() == 1);
  CHECK(runs[0].address == kBase + 2);
  CHECK(runs[0].length == 8);
  CHECK(runs[0].stride == 12);
  CHECK(runs[0].count == 100'000);
}

TEST_CASE("scattered accesses give exactly their bytes, once each") {
  std::mt19937 random(1);
  Footprint footprint;
  for (int round = 0; round < 20; ++round) {
    std::set<std::uint64_t> wanted;
    for (int i = 0; i < 300; ++i) {
      const std::uint64_t begin = kBase + random() % 50'000, end = begin + 1 + random() % (i % 10 == 0 ? 300 : 8);
      footprint.add({begin, end});
      for (std::uint64_t byte = begin; byte < end; ++byte) wanted.insert(byte);
    }
    std::vector<std::uint64_t> got;
    for (const protocol::AccessRun& run : runs_of(footprint)) {
      for (std::uint64_t i = 0; i < run.count * run.length; ++i) {
        got.push_back(run.address + i / run.length * run.stride + i % run.length);
      }
    }
    CHECK(got == std::vector(wanted.begin(), wanted.end()));
  }
}

}  // namespace
}  // namespace cudalab::host
