#include "tests/unit/ptx/test_device.hpp"

namespace cudalab::ptx {

TEST_CASE("lanes meet again after a branch, wherever its blocks are written") {
  TestDevice device(R"(
      setp.lt.u32 %p1, %t, 5; @%p1 bra COLD;
    JOIN: activemask.b32 %r0; bra DONE;
    COLD: activemask.b32 %r1; st.global.u32 [%base+400], %r1; bra JOIN;
    DONE:)");
  device.run_cleanly();
  CHECK(device.word(100) == 0x1f);
  CHECK(device.word(0) == kAllLanes);
  CHECK(device.totals()[Counter::branches] == 1);
  CHECK(device.totals()[Counter::divergent_branches] == 1);
}

TEST_CASE("lanes start each turn of a loop together, and leave it together") {
  TestDevice device(R"(
      mov.u32 %r1, 0; mov.u32 %r3, -1;
    TURN: activemask.b32 %r2; and.b32 %r3, %r3, %r2; add.u32 %r1, %r1, 1;
      setp.eq.u32 %p2, %r1, 9; @%p2 bra COUNT;
      setp.lt.u32 %p1, %t, %r1; @%p1 bra TURN;
      add.u32 %r4, %r1, 1; bra TURN;
    COUNT: add.u32 %r1, %r1, 1; setp.lt.u32 %p3, %r1, %t; @%p3 bra COUNT;
      activemask.b32 %r0; and.b32 %r0, %r0, %r3;)");
  device.run_cleanly();
  CHECK(device.word(0) == kAllLanes);
  CHECK(device.word(31) == kAllLanes);
}

TEST_CASE("a jump table sends each lane its own way") {
  TestDevice device(R"(
      and.b32 %r1, %t, 1;
    TABLE: .branchtargets EVEN, ODD;
      brx.idx %r1, TABLE;
    ODD: add.u32 %r0, %r0, 5;
    EVEN: add.u32 %r0, %r0, 2;)");
  device.run_cleanly();
  CHECK(device.word(0) == 2);
  CHECK(device.word(1) == 7);
}

TEST_CASE("recursion through a pointer keeps each call's registers and local memory") {
  const std::string sum_to = R"(
      .func (.param .b32 result) sum_to(.param .b32 n) {
        .local .b32 kept; .reg .b32 %r<5>; .reg .pred %p;
        ld.param.b32 %r1, [n]; st.local.b32 [kept], %r1; mov.b32 %r4, 0;
        setp.eq.u32 %p, %r1, 0; @%p bra DONE;
        sub.u32 %r2, %r1, 1;
        { .param .b32 a, b; st.param.b32 [a], %r2; call (b), sum_to, (a); ld.param.b32 %r3, [b]; }
        ld.local.b32 %r4, [kept]; add.u32 %r4, %r4, %r3; add.u32 %r4, %r4, %r1;
      DONE: st.param.b32 [result], %r4; ret; }
      .global .u64 table[1] = {sum_to};)";
  const std::string call = R"(
      ld.global.u64 %rd1, [table];
      { .param .b32 a, b; st.param.b32 [a], %r1;
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (b), %rd1, (a), shape; ld.param.b32 %r0, [b]; })";
  TestDevice device("mov.u32 %r1, %t;" + call, sum_to);
  device.machine.stack_bytes = 4096;
  device.run_cleanly(40);
  for (std::uint32_t thread = 0; thread < 40; ++thread) CHECK(device.word(thread) == thread * (thread + 1));

  TestDevice endless("mov.u32 %r1, -1;" + call, sum_to);
  endless.machine.stack_bytes = 512 << 10;
  CHECK(endless.run(1) == Progress::abandoned);
  CHECK(endless.faults.at(0).kind == FaultKind::limit);
}

TEST_CASE("alloca gives each thread its own bytes") {
  TestDevice device(R"(
      mad.wide.u32 %rd1, %t, 4, 4; alloca.u64 %rd2, %rd1, 16; alloca.u64 %rd3, 4;
      st.local.u32 [%rd2], %t; st.local.u32 [%rd3], 99; ld.local.u32 %r0, [%rd2];)");
  device.run_cleanly();
  CHECK(device.word(17) == 17);
}

TEST_CASE("shuffles, votes, matches and reductions") {
  const auto result = [](const std::string& body, unsigned lane, unsigned threads = 32) {
    TestDevice device(body);
    device.run_cleanly(threads);
    return device.word(lane);
  };
  CHECK(result("shfl.sync.down.b32 %r0, %t, 3, 0x181f, -1;", 4) == 7);
  CHECK(result("shfl.sync.down.b32 %r0, %t, 3, 0x181f, -1;", 5) == 5);
  CHECK(result("shfl.sync.up.b32 %r1|%p1, %t, 2, 0, -1; selp.b32 %r0, %r1, 77, %p1;", 1) == 77);
  CHECK(result("shfl.sync.bfly.b32 %r0, %t, 9, 31, -1;", 3) == 10);
  CHECK(result("shfl.sync.idx.b32 %r0, %t, 2, 0x101f, -1;", 20) == 18);
  CHECK(result("setp.gt.u32 %p1, %t, 3; vote.sync.ballot.b32 %r0, !%p1, -1;", 9) == 0xf);
  CHECK(result("setp.lt.u32 %p1, %t, 20; vote.sync.all.pred %p2, %p1, -1; selp.b32 %r0, 1, 0, %p2;", 0, 20) == 1);
  CHECK(result("shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;", 5) == 0xf0);
  CHECK(result("match.all.sync.b32 %r0, %t, -1;", 5) == 0);
  CHECK(result("redux.sync.add.u32 %r0, %t, -1;", 0, 10) == 45);
  CHECK(result("sub.s32 %r1, %t, 4; redux.sync.min.s32 %r0, %r1, -1;", 9) == std::uint32_t(-4));
}

TEST_CASE("a collective joins lanes at different sites, and does not wait for those that exit") {
  TestDevice device(R"(
      setp.lt.u32 %p1, %t, 8; setp.ge.u32 %p2, %t, 16; @%p2 bra LEAVE; @%p1 bra LOW;
      shfl.sync.bfly.b32 %r0, 100, 8, 31, -1; bra DONE;
    LOW: shfl.sync.bfly.b32 %r0, %t, 8, 31, -1; bra DONE;
    LEAVE: exit;
    DONE: bar.warp.sync -1;)");
  device.run_cleanly();
  CHECK(device.word(1) == 100);
  CHECK(device.word(11) == 3);
  CHECK(device.syncs == std::vector{kAllLanes});
}

TEST_CASE("a mask that names lanes which wait elsewhere is a deadlock") {
  TestDevice device("setp.lt.u32 %p1, %t, 8; .loc 1 4 0\n @%p1 bar.warp.sync -1; .loc 1 5 0\n bar.sync 0;");
  CHECK(device.run() == Progress::abandoned);
  CHECK(device.line_of_only(FaultKind::deadlock) == 4);
}

TEST_CASE("a barrier waits for live threads only, and counts them") {
  TestDevice device(R"(
      setp.ge.u32 %p1, %t, 70; @%p1 exit;
      setp.ge.u32 %p2, %t, 10; bar.red.popc.u32 %r0, 0, %p2;)");
  device.run_cleanly(128);
  CHECK(device.word(3) == 60);
  CHECK(device.barriers == 1);
}

TEST_CASE("threads at different barriers diverge, but a named one may be met from two places") {
  const auto body = [](const std::string& first, const std::string& second) {
    return "setp.lt.u32 %p1, %t, 32; @%p1 bra LOW; st.global.u32 [%base+400], 5; .loc 1 3 0\n" + first +
           "; bra DONE; LOW: .loc 1 6 0\n" + second + "; ld.global.u32 %r0, [%base+400]; DONE:";
  };
  TestDevice divergent(body("bar.sync 0", "bar.sync 0"));
  CHECK(divergent.run(64) == Progress::finished);
  CHECK(divergent.line_of_only(FaultKind::barrier_divergence) == 3);
  CHECK(divergent.execution->line_of(divergent.faults[0].other_site).line == 6);

  TestDevice named(body("bar.arrive 1, 64", "bar.sync 1, 64"));
  named.run_cleanly(64);
  CHECK(named.word(0) == 5);
}

TEST_CASE("an mbarrier holds threads until all have arrived, phase after phase") {
  TestDevice device(R"(
      .shared .b64 gate; setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [gate], 64; bar.sync 0;
      red.global.add.u32 [%base+400], 1; mbarrier.arrive.shared.b64 %rd1, [gate];
    FIRST: mbarrier.test_wait.shared.b64 %p2, [gate], %rd1; @!%p2 bra FIRST;
      red.global.add.u32 [%base+400], 1; mbarrier.arrive.shared.b64 _, [gate];
    SECOND: mbarrier.try_wait.parity.shared::cta.b64 %p2, [gate], 1; @!%p2 bra SECOND;
      ld.global.u32 %r0, [%base+400];)");
  device.run_cleanly(64);
  CHECK(device.word(0) == 128);
  CHECK(device.word(63) == 128);
}

TEST_CASE("an mbarrier's phase also waits for the bytes of a bulk copy that it expects") {
  const auto body = [](int expected) {
    return R"(.shared .b64 gate; .shared .align 16 .b8 tile[128]; setp.ne.u32 %p1, %t, 0; @%p1 bra SYNC;
        mbarrier.init.shared.b64 [gate], 1; mov.u32 %r1, 128;
        cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%base+512], %r1, [gate];
        mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [gate], )" +
           std::to_string(expected) + R"(;
      SYNC: bar.sync 0;
      WAIT: mbarrier.try_wait.parity.shared::cta.b64 %p2, [gate], 0; @!%p2 bra WAIT;
        mad.lo.u32 %r2, %t, 4, tile; ld.shared.u32 %r0, [%r2];
        @!%p1 cp.async.bulk.global.shared::cta.bulk_group [%base+1024], [tile], 128;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;)";
  };
  TestDevice device(body(128));
  device.word(128 + 31) = 9;
  device.run_cleanly();
  CHECK(device.word(31) == 9);
  CHECK(device.word(256 + 31) == 9);
  CHECK(TestDevice(body(144)).run() == Progress::blocked);
}

}  // namespace cudalab::ptx
