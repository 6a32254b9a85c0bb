#include <doctest/doctest.h>

#include "tests/unit/detectors/kernel/scripted_launch.hpp"

namespace cudalab::detectors::testing {

TEST_CASE("a block's barrier orders its own threads and no others") {
  ScriptedLaunch launch;
  launch.store({.lanes = kAllLanes, .stride = 4}, 1);
  launch.barrier(0);
  launch.load({.site = 2, .warp = 1, .lanes = kAllLanes, .stride = 4});
  CHECK_FALSE(launch.races());
  launch.barrier(1);
  launch.load({.site = 2, .block = 1, .lanes = kAllLanes, .stride = 4});
  CHECK(launch.races());
}

TEST_CASE("__syncwarp orders the lanes of its mask, transitively") {
  ScriptedLaunch launch;
  launch.store({.space = kShared}, 1);
  launch.sync_warp(0, 0, 0b011);
  launch.sync_warp(0, 0, 0b110);
  launch.load({.site = 2, .lanes = 0b110, .space = kShared});
  CHECK_FALSE(launch.races());
  launch.load({.site = 2, .lanes = 0b1000, .space = kShared});
  CHECK(launch.races());
}

TEST_CASE("named barriers order the warps that take part, transitively") {
  ScriptedLaunch launch(1, 128);
  launch.store({.space = kShared}, 1);
  launch.barrier(0, {kAllLanes, kAllLanes, 0, 0});
  launch.barrier(0, {0, kAllLanes, kAllLanes, 0});
  launch.load({.site = 2, .warp = 2, .space = kShared});
  CHECK_FALSE(launch.races());
  launch.load({.site = 2, .warp = 3, .space = kShared});
  CHECK(launch.races());
}

TEST_CASE("bar.arrive releases what came before it, and orders nothing else") {
  ScriptedLaunch launch(1, 64);
  launch.store({.space = kShared}, 1);
  launch.store({.site = 2, .warp = 1, .space = kShared, .base = 4}, 1);
  launch.arrive(0);
  launch.store({.site = 3, .space = kShared, .base = 8}, 1);
  launch.pass_named_barrier({0, kAllLanes});
  launch.load({.site = 4, .warp = 1, .space = kShared});
  CHECK_FALSE(launch.races());
  SUBCASE("a write after the arrival") { launch.load({.site = 5, .warp = 1, .space = kShared, .base = 8}); }
  SUBCASE("a read by the warp that only arrived") { launch.load({.site = 5, .space = kShared, .base = 4}); }
  CHECK(launch.races());
}

TEST_CASE("a reader without a fence gets a warning, and an error if its block may have cached the old value") {
  ScriptedLaunch launch;
  std::optional<Severity> expected = Severity::warning;
  Step read{.site = 5, .block = 1, .base = 64};
  std::optional<ptx::Scope> fence;
  SUBCASE("no earlier read") {}
  SUBCASE("an earlier read of another sector") { launch.load({.site = 6, .block = 1, .base = 96}); }
  SUBCASE("an earlier read of the same sector") {
    launch.load({.site = 6, .block = 1, .warp = 1, .base = 68});
    expected = Severity::error;
  }
  SUBCASE("an earlier read of the same sector, and then a fence") {
    launch.load({.site = 6, .block = 1, .base = 68});
    launch.fence(1, 0);
  }
  SUBCASE("a fence of block scope") { fence = ptx::Scope::block; }
  SUBCASE("a fence of device scope") {
    fence = ptx::Scope::device;
    expected.reset();
  }
  SUBCASE("a volatile read") {
    read.ordering = kVolatile;
    expected.reset();
  }
  launch.store({.base = 64}, 1);
  launch.fence(0, 0);
  launch.take_ticket({.site = 2});
  launch.take_ticket({.site = 2, .block = 1});
  if (fence) launch.fence(1, 0, 1, *fence);
  launch.load(read);
  launch.load(read);
  const std::vector<Finding> findings = launch.findings();
  REQUIRE(findings.size() == (expected ? 1 : 0));
  if (expected) CHECK(severity_of(findings[0]) == *expected);
}

TEST_CASE("a load that only decides branches is a warning beside atomics, and an error beside a store") {
  ScriptedLaunch launch;
  launch.load({.value_use = ptx::ValueUse::branches_only});
  launch.add({.site = 2, .block = 1});
  REQUIRE(launch.findings().size() == 1);
  CHECK(severity_of(launch.findings()[0]) == Severity::warning);
  launch.store({.site = 3, .block = 1}, 1);
  REQUIRE(launch.findings().size() == 1);
  CHECK(severity_of(launch.findings()[0]) == Severity::error);
}

TEST_CASE("a read-only load is found on the fast path too, and only on written bytes") {
  ScriptedLaunch launch;
  launch.store({.lanes = kAllLanes, .stride = 4}, 1);
  Step read{.site = 2, .lanes = kAllLanes, .base = 128, .stride = 4, .caching = ptx::Caching::read_only};
  launch.load(read);
  CHECK_FALSE(launch.races());
  read.base = 0;
  launch.load(read);
  CHECK(launch.findings().at(0).kind == FindingKind::aliased_memory);
}

TEST_CASE("races are exact to the byte") {
  ScriptedLaunch launch;
  launch.store({.width = 16, .base = 16}, 1);
  launch.store({.site = 2, .lanes = 0xffff, .width = 1, .stride = 1}, 1);
  launch.load({.site = 3, .block = 1, .width = 16, .base = 32});
  CHECK_FALSE(launch.races());
  launch.load({.site = 4, .block = 1, .width = 1, .base = 31});
  CHECK(launch.races());
}

TEST_CASE("an element of a vector load that is never used is no access") {
  ScriptedLaunch launch;
  launch.store({.base = 12}, 1);
  launch.load({.site = 2, .block = 1, .width = 16, .used_bytes = 0x0fff});
  CHECK_FALSE(launch.races());
  launch.load({.site = 3, .block = 1, .width = 16, .used_bytes = 0xf000});
  CHECK(launch.races());
}

TEST_CASE("stores of one value are no race, and those who stored it may read it") {
  ScriptedLaunch launch;
  for (std::uint32_t warp = 0; warp < 2; ++warp) launch.store({.warp = warp, .lanes = kAllLanes}, 7, 0);
  for (std::uint32_t warp = 0; warp < 2; ++warp) launch.load({.site = 2, .warp = warp, .lanes = kAllLanes});
  launch.store({.block = 1}, 7);
  CHECK_FALSE(launch.races());
  SUBCASE("another value") { launch.store({.site = 3}, 8); }
  SUBCASE("a reader that did not store") { launch.load({.site = 2, .warp = 2}); }
  SUBCASE("two lanes of one store") { launch.store({.site = 3, .lanes = 0b11, .base = 64}, 1); }
  CHECK(launch.races());
}

TEST_CASE("a write by one of several readers races with the others") {
  for (std::uint32_t writer = 0; writer < 3; ++writer) {
    ScriptedLaunch launch;
    for (std::uint32_t warp = 0; warp < 3; ++warp) launch.load({.warp = warp, .lanes = kAllLanes, .space = kShared});
    launch.sync_warp(0, writer);
    launch.store({.site = 2, .warp = writer, .space = kShared}, 1);
    CHECK(launch.races());
  }
}

TEST_CASE("atomics race only with plain accesses, or beyond their scope") {
  ScriptedLaunch launch;
  launch.add({.lanes = kAllLanes});
  launch.add({.block = 1, .lanes = kAllLanes});
  launch.add({.site = 2, .base = 4, .scope = ptx::Scope::block});
  launch.add({.site = 2, .warp = 1, .base = 4, .scope = ptx::Scope::block});
  CHECK_FALSE(launch.races());
  SUBCASE("a read") { launch.load({.site = 3, .block = 1}); }
  SUBCASE("a store") { launch.store({.site = 3}, 0); }
  SUBCASE("block scope") { launch.add({.site = 2, .block = 1, .base = 4, .scope = ptx::Scope::block}); }
  CHECK(launch.races());
}

TEST_CASE("the first guess of a compare-and-swap loop is no race, but a read before an add is") {
  for (const bool swaps : {true, false}) {
    ScriptedLaunch launch;
    for (std::uint32_t block = 0; block < 2; ++block) {
      launch.load({.block = block, .lanes = kAllLanes});
      const Step step{.site = 2, .block = block, .lanes = kAllLanes};
      swaps ? launch.swap(step) : launch.add(step);
    }
    CHECK(launch.races() != swaps);
  }
}

TEST_CASE("a ticket orders what was fenced before it") {
  ScriptedLaunch launch;
  bool ordered = true;
  launch.store({.warp = 1, .base = 64}, 1);
  SUBCASE("barrier, then one thread's fence") {
    launch.barrier(0);
    launch.fence(0, 0);
  }
  SUBCASE("every thread's fence, then the barrier") {
    launch.fence(0, 1, kAllLanes);
    launch.barrier(0);
  }
  SUBCASE("no fence") {
    launch.barrier(0);
    ordered = false;
  }
  SUBCASE("no barrier") {
    launch.fence(0, 0);
    ordered = false;
  }
  SUBCASE("a fence of block scope") {
    launch.barrier(0);
    launch.fence(0, 0, 1, ptx::Scope::block);
    ordered = false;
  }
  launch.take_ticket({.site = 2});
  launch.take_ticket({.site = 2, .block = 1});
  launch.fence(1, 0);
  launch.barrier(1);
  launch.load({.site = 3, .block = 1, .warp = 2, .base = 64});
  launch.store({.site = 4, .block = 1, .warp = 2}, 0);
  CHECK(launch.races() != ordered);
}

TEST_CASE("release and acquire pass order along a chain of flags") {
  ScriptedLaunch launch(4);
  launch.store({.base = 64}, 1);
  for (std::uint32_t block = 0; block < 2; ++block) {
    launch.store({.site = 2, .block = block, .base = block * 4ULL, .ordering = ptx::Ordering::release}, 1);
    launch.load({.site = 3, .block = block + 1, .base = block * 4ULL, .ordering = ptx::Ordering::acquire});
  }
  launch.store({.site = 4, .block = 2, .base = 64}, 2);
  CHECK_FALSE(launch.races());
  launch.load({.site = 3, .block = 3, .base = 4, .ordering = ptx::Ordering::acquire});
  launch.load({.site = 5, .block = 3, .base = 64});
  CHECK(launch.races());
}

TEST_CASE("volatile synchronises as a polled flag, and not as data") {
  ScriptedLaunch launch;
  const Step poll{.site = 3, .block = 1, .ordering = kVolatile, .polls = true};
  launch.load(poll);
  launch.store({.base = 64}, 1);
  launch.fence(0, 0);
  launch.store({.site = 2, .ordering = kVolatile}, 1);
  launch.load(poll);
  launch.load({.site = 4, .block = 1, .base = 64});
  CHECK_FALSE(launch.races());

  launch.load(
      {.site = 5, .warp = 1, .lanes = kAllLanes, .space = kShared, .base = 4, .stride = 4, .ordering = kVolatile});
  launch.store({.site = 6, .warp = 1, .lanes = kAllLanes, .space = kShared, .stride = 4, .ordering = kVolatile}, 1);
  CHECK(launch.races());
}

TEST_CASE("a block does not inherit the shared memory of the last in its slot") {
  ScriptedLaunch launch(1);
  launch.store({.space = kShared}, 1);
  launch.listener.block_finished(0);
  launch.listener.block_started(1, 0);
  launch.store({.warp = 1, .space = kShared}, 2);
  CHECK_FALSE(launch.races());
}

TEST_CASE("an old access outlives the collection of records") {
  ScriptedLaunch launch;
  launch.store({.lanes = 0b100, .base = 64}, 1);
  for (int turn = 0; turn < 40000; ++turn) {
    launch.load({.site = 2, .block = 1});
    launch.barrier(1);
  }
  CHECK_FALSE(launch.races());
  launch.load({.site = 3, .block = 1, .base = 64});
  REQUIRE(launch.races());
  CHECK(launch.findings()[0].locations[0].note == "thread 2 of block 0 writes index 16 (bytes 64..67) of `data`");
}

}  // namespace cudalab::detectors::testing
