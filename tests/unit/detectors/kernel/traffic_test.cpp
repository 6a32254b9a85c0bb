#include <doctest/doctest.h>

#include <map>

#include "tests/unit/detectors/kernel/scripted_launch.hpp"

namespace cudalab::detectors::testing {
namespace {

Counters counters_of_load(Step step) {
  ScriptedLaunch launch;
  step.lanes = kAllLanes;
  launch.load(step);
  return launch.counters();
}

}  // namespace

TEST_CASE("sectors follow the stride and the alignment") {
  CHECK(counters_of_load({.stride = 4})[Counter::global_load_sectors] == 4);
  CHECK(counters_of_load({.stride = 0})[Counter::global_load_sectors] == 1);
  CHECK(counters_of_load({.stride = 128})[Counter::global_load_sectors] == 32);
  CHECK(counters_of_load({.stride = 128})[Counter::global_load_needed_sectors] == 4);
  CHECK(counters_of_load({.width = 16, .stride = 16})[Counter::global_load_sectors] == 16);
  CHECK(counters_of_load({.offset_of = [](unsigned lane) { return 124 - 4 * lane; }})[Counter::global_load_sectors] ==
        4);

  ScriptedLaunch launch;
  for (const std::uint64_t base : {0, 4, 32}) launch.load({.lanes = kAllLanes, .base = base, .stride = 4});
  CHECK(launch.counters()[Counter::global_load_sectors] == 4 + 5 + 4);
  CHECK(launch.counters()[Counter::global_loads] == 96);
  CHECK(launch.counters()[Counter::global_load_bytes] == 384);
}

TEST_CASE("bank conflicts count the passes beyond the fewest") {
  const auto conflicts = [](std::uint32_t width, std::uint64_t stride) {
    return counters_of_load({.space = kShared, .width = width, .stride = stride})[Counter::shared_load_conflicts];
  };
  CHECK(conflicts(4, 4) == 0);
  CHECK(conflicts(4, 0) == 0);
  CHECK(conflicts(4, 8) == 1);
  CHECK(conflicts(4, 128) == 31);
  CHECK(conflicts(4, 132) == 0);
  CHECK(conflicts(1, 1) == 0);
  CHECK(conflicts(8, 8) == 0);
  CHECK(conflicts(8, 16) == 2);
  CHECK(conflicts(16, 16) == 0);
  CHECK(conflicts(16, 128) == 28);
}

TEST_CASE("a constant load takes a turn for each address, and is no global load") {
  CHECK(counters_of_load({.space = ptx::Space::constant})[Counter::constant_load_conflicts] == 0);
  const Counters counters = counters_of_load({.space = ptx::Space::constant, .stride = 4});
  CHECK(counters[Counter::constant_load_conflicts] == 31);
  CHECK(counters[Counter::constant_load_requests] == 1);
  CHECK(counters[Counter::constant_load_bytes] == 128);
  CHECK(counters[Counter::global_loads] == 0);
}

TEST_CASE("the bytes of shared loads count for each thread, even where all read one word") {
  ScriptedLaunch launch;
  launch.store({.lanes = kAllLanes, .space = kShared, .stride = 4}, 1);
  launch.barrier(0);
  launch.load({.site = 2, .lanes = kAllLanes, .space = kShared});
  launch.load({.site = 3, .lanes = 0xff, .space = kShared, .stride = 4});
  CHECK(launch.counters()[Counter::shared_load_bytes] == 4 * (32 + 8));
}

TEST_CASE("an exchange is a read of what another thread wrote") {
  ScriptedLaunch launch;
  launch.store({.lanes = kAllLanes, .space = kShared, .stride = 4}, 1);
  launch.barrier(0);
  launch.load({.site = 2, .lanes = kAllLanes, .space = kShared, .stride = 4});
  CHECK(launch.counters()[Counter::shared_exchanges] == 0);
  launch.load({.site = 2, .lanes = kAllLanes, .space = kShared});
  CHECK(launch.counters()[Counter::shared_exchanges] == 31);
  launch.barrier(0);
  launch.load({.site = 2, .warp = 1, .lanes = kAllLanes, .space = kShared, .stride = 4});
  CHECK(launch.counters()[Counter::shared_exchanges] == 63);
}

TEST_CASE("atomics are counted for each address") {
  ScriptedLaunch launch;
  for (int turn = 0; turn < 3; ++turn) {
    launch.add({.lanes = kAllLanes, .offset_of = [](unsigned lane) { return lane < 20 ? 0 : 4 * lane; }});
  }
  CHECK(launch.counters()[Counter::global_atomics] == 96);
  CHECK(launch.counters()[Counter::global_atomic_conflicts] == 57);
  CHECK(launch.listener.cell_counters().busiest_address == 60);
}

TEST_CASE("the busiest thread and block are measured in bytes of global memory, without polls") {
  ScriptedLaunch launch;
  launch.load({.lanes = kAllLanes, .stride = 4});
  launch.load({.site = 2, .lanes = 0b110, .width = 16, .stride = 16});
  launch.load({.site = 3, .lanes = 0b100, .space = kShared});
  launch.load({.site = 4, .lanes = 0b100, .ordering = kVolatile, .polls = true});
  launch.load({.site = 5, .block = 1, .warp = 2, .width = 8});
  for (std::uint32_t slot = 0; slot < 2; ++slot) launch.listener.block_finished(slot);
  CHECK(launch.listener.work_share().bytes == 128 + 32 + 8);
  CHECK(launch.listener.work_share().busiest_block_bytes == 128 + 32);
  CHECK(launch.listener.work_share().busiest_thread_bytes == 4 + 16);
}

TEST_CASE("a store counts as repeated only when another block stored the same value") {
  ScriptedLaunch launch;
  launch.store({.lanes = kAllLanes, .stride = 4}, 1);
  launch.store({.warp = 1, .lanes = kAllLanes, .stride = 4}, 1);
  CHECK(launch.listener.cell_counters().repeated_store_bytes == 0);
  launch.store({.block = 1, .lanes = kAllLanes, .stride = 4}, 1);
  CHECK(launch.listener.cell_counters().repeated_store_bytes == 128);
}

TEST_CASE("polls and signals have atomic footprints") {
  ScriptedLaunch launch;
  launch.load({.ordering = kVolatile});
  launch.load({.site = 2, .base = 8, .ordering = kVolatile, .polls = true});
  launch.store({.site = 3, .base = 16, .ordering = kVolatile}, 1);
  const std::vector<Access> footprints = launch.listener.footprints();
  REQUIRE(footprints.size() == 3);
  CHECK((footprints[0].mode == AccessMode::read && footprints[0].bytes == ByteSet({0, 4})));
  CHECK((footprints[1].mode == AccessMode::atomic_read && footprints[1].bytes == ByteSet({8, 12})));
  CHECK((footprints[2].mode == AccessMode::atomic_write && footprints[2].bytes == ByteSet({16, 20})));
}

TEST_CASE("a footprint keeps each scope apart, and volatile has none") {
  ScriptedLaunch launch;
  launch.add({.scope = ptx::Scope::system});
  launch.add({.site = 2, .base = 4});
  launch.add({.site = 3, .base = 8, .scope = ptx::Scope::block});
  launch.store({.site = 4, .base = 12, .ordering = kVolatile, .scope = ptx::Scope::system}, 1);
  std::map<AtomicScope, std::uint64_t> starts;
  for (const Access& access : launch.listener.footprints()) starts[access.scope] = access.bytes.bounds().begin;
  CHECK(starts ==
        decltype(starts){
            {AtomicScope::system, 0}, {AtomicScope::device, 4}, {AtomicScope::block, 8}, {AtomicScope::none, 12}});
}

}  // namespace cudalab::detectors::testing
