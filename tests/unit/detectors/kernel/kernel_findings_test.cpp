#include <doctest/doctest.h>

#include <map>

#include "tests/unit/detectors/kernel/scripted_launch.hpp"

namespace cudalab::detectors::testing {
namespace {

void race_on_tile(ScriptedLaunch& launch, ptx::Site write, ptx::Site read, std::uint64_t base = 8) {
  launch.store({.site = write, .space = kShared, .base = base}, 1);
  launch.load({.site = read, .warp = 1, .lanes = 0b10, .space = kShared, .base = base});
}

}  // namespace

TEST_CASE("a race names both lines, both threads, the element and the fix") {
  ScriptedLaunch launch;
  race_on_tile(launch, 5, 7);
  const std::vector<Finding> findings = launch.findings();
  REQUIRE(findings.size() == 1);
  const Finding& race = findings[0];
  CHECK(race.kind == FindingKind::shared_race);
  CHECK(race.message == "in `k`, one thread can read the shared array `tile` (16384 bytes) while another writes it");
  REQUIRE(lines_in(race) == std::vector{5, 7, ScriptedLaunch::kLaunchLine});
  CHECK(race.locations[0].note == "thread 0 of block 0 writes index 2 (bytes 8..11) of `tile`");
  CHECK(race.locations[1].note == "thread 33 of block 0 reads index 2 (bytes 8..11) of `tile`");
  CHECK(race.locations[2].note == "launches 2 blocks of 96 threads");
  CHECK(race.notes.at(0) == "the threads are in different warps, and there is no barrier between the two accesses");
  CHECK(race.help.starts_with("put `__syncthreads()` between lines 5 and 7"));
}

TEST_CASE("a missing barrier at the end of a loop is placed there") {
  ScriptedLaunch launch;
  launch.load({.site = 7, .lanes = 0b10, .space = kShared});
  race_on_tile(launch, 5, 7, 0);
  CHECK(launch.findings().at(0).help == "put `__syncthreads()` after line 7, before any thread goes on to line 5");
}

TEST_CASE("races that share a line are one finding, and others are not") {
  ScriptedLaunch launch;
  race_on_tile(launch, 5, 7, 0);
  race_on_tile(launch, 6, 7, 4);
  race_on_tile(launch, 20, 21, 8);
  const std::vector<Finding> findings = launch.findings();
  REQUIRE(findings.size() == 2);
  CHECK(lines_in(findings[0]) == std::vector{5, 7, 6, ScriptedLaunch::kLaunchLine});
}

TEST_CASE("an increment by many threads is sent to atomics") {
  ScriptedLaunch launch;
  launch.load({.site = 5, .lanes = kAllLanes});
  launch.store({.site = 105, .lanes = kAllLanes}, 1, 0);
  REQUIRE(launch.findings().size() == 1);
  CHECK(launch.findings()[0].help.starts_with("use an atomic such as `atomicAdd`"));
}

TEST_CASE("a race in a library is the student's only if the caller can have caused it") {
  ScriptedLaunch launch;
  launch.store({.site = 105, .space = kShared}, 1);
  launch.load({.site = 205, .lanes = 0b10, .space = kShared});
  race_on_tile(launch, 100, 200, 4);
  CHECK_FALSE(launch.races());
  race_on_tile(launch, 106, 107, 8);
  CHECK(launch.findings().at(0).help.starts_with("put `__syncthreads()` between the calls at lines 6 and 7"));
  race_on_tile(launch, 110, 210, 12);
  CHECK(launch.findings().at(1).help.starts_with("declare an array of `TempStorage`"));
}

TEST_CASE("very many racing lines give a few short findings") {
  ScriptedLaunch launch;
  for (ptx::Site line = 1; line < 90; line += 2) race_on_tile(launch, line, line + 1, line * 4ULL);
  const std::vector<Finding> findings = launch.findings();
  REQUIRE(findings.size() == 4);
  CHECK(findings.back().locations.size() == 13);
  CHECK(findings.back().notes.back() == "the same problem is also on 72 more lines");
}

TEST_CASE("overruns of one array are one finding, and explain its unwritten elements") {
  ScriptedLaunch launch;
  ptx::Fault fault{.kind = ptx::FaultKind::out_of_bounds,
                   .site = 5,
                   .thread = 3,
                   .space = kShared,
                   .access = ptx::AccessKind::store,
                   .width = 4,
                   .object = &launch.tile,
                   .offset = 16384};
  launch.listener.faulted(fault);
  fault.site = 8;
  fault.access = ptx::AccessKind::load;
  launch.listener.faulted(fault);
  fault.kind = ptx::FaultKind::uninitialized;
  fault.other_site = 9;
  launch.listener.faulted(fault);
  const std::vector<Finding> findings = launch.findings();
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].message == "in `k`, a thread writes past the end of the shared array `tile` (16384 bytes)");
  CHECK(lines_in(findings[0]) == std::vector{5, 8, ScriptedLaunch::kLaunchLine});
  CHECK(findings[0].locations[0].note == "thread 3 of block 0 writes index 4096 (bytes 16384..16387) of `tile`");
}

TEST_CASE("consequences give way to their cause") {
  ScriptedLaunch launch;
  FindingKind cause = FindingKind::shared_race;
  const ptx::Fault unwritten{
      .kind = ptx::FaultKind::uninitialized, .site = 7, .other_site = 9, .space = kShared, .width = 4};
  launch.listener.faulted(unwritten);
  SUBCASE("a missing barrier leaves elements unwritten") { race_on_tile(launch, 5, 7); }
  SUBCASE("divergent barriers leave races") {
    race_on_tile(launch, 5, 7);
    launch.listener.faulted({.kind = ptx::FaultKind::barrier_divergence, .site = 3, .other_site = 4});
    cause = FindingKind::barrier_divergence;
  }
  SUBCASE("an unwritten index leads out of bounds") {
    launch.listener.faulted({.kind = ptx::FaultKind::out_of_bounds, .site = 9, .allocation = &launch.buffer});
    cause = FindingKind::uninitialized_read;
  }
  REQUIRE(launch.findings().size() == 1);
  CHECK(launch.findings()[0].kind == cause);
}

TEST_CASE("every fault has a kind, a line and a fix") {
  using ptx::FaultKind;
  const std::map<FaultKind, FindingKind> kinds{{FaultKind::out_of_bounds, FindingKind::out_of_bounds},
                                               {FaultKind::use_after_free, FindingKind::use_after_free},
                                               {FaultKind::invalid_pointer, FindingKind::invalid_pointer},
                                               {FaultKind::double_free, FindingKind::use_after_free},
                                               {FaultKind::foreign_free, FindingKind::invalid_pointer},
                                               {FaultKind::bad_call, FindingKind::invalid_pointer},
                                               {FaultKind::misaligned, FindingKind::misaligned_access},
                                               {FaultKind::uninitialized, FindingKind::uninitialized_read},
                                               {FaultKind::absent_lane, FindingKind::undefined_shuffle},
                                               {FaultKind::barrier_divergence, FindingKind::barrier_divergence},
                                               {FaultKind::assertion, FindingKind::api_error},
                                               {FaultKind::trap, FindingKind::api_error},
                                               {FaultKind::deadlock, FindingKind::timeout},
                                               {FaultKind::budget_spent, FindingKind::timeout},
                                               {FaultKind::limit, FindingKind::limit},
                                               {FaultKind::unsupported, FindingKind::unsupported}};
  for (const auto& entry : kinds) {
    ScriptedLaunch launch;
    launch.listener.faulted({.kind = entry.first, .site = 5, .width = 4});
    const Finding finding = launch.findings().at(0);
    CHECK(finding.kind == entry.second);
    CHECK(lines_in(finding) == std::vector{5, ScriptedLaunch::kLaunchLine});
    CHECK_FALSE(finding.help.empty());
  }
}

}  // namespace cudalab::detectors::testing
