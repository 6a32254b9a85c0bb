#include "tests/unit/ptx/test_device.hpp"

namespace cudalab::ptx {

TEST_CASE("the bytes of a cp.async may be used only after a wait that covers their group") {
  const auto faults_with = [](const std::string& wait, const std::string& use = "ld.shared.u32 %r0, [%r1+128];") {
    TestDevice device(R"(
        .shared .align 4 .b8 tile[256]; mad.lo.u32 %r1, %t, 4, tile;
        cp.async.ca.shared.global [%r1], [%own], 4; cp.async.commit_group;
        .loc 1 3 0
        cp.async.ca.shared.global [%r1+128], [%own], 4;)" +
                      wait + ".loc 1 5 0\n" + use);
    CHECK(device.run() == Progress::finished);
    if (device.faults.empty()) return false;
    CHECK(device.line_of_only(FaultKind::copy_in_flight) == 5);
    CHECK(device.execution->line_of(device.faults[0].other_site).line == 3);
    return true;
  };
  CHECK(faults_with("bar.sync 0;"));
  CHECK(faults_with("cp.async.wait_group 0;"));
  CHECK(faults_with("cp.async.commit_group; cp.async.wait_group 1;"));
  CHECK(faults_with("setp.lt.u32 %p1, %t, 31; @%p1 cp.async.wait_all;"));
  CHECK_FALSE(faults_with("cp.async.commit_group; cp.async.wait_group 0;"));
  CHECK_FALSE(faults_with("cp.async.wait_all;"));
  CHECK_FALSE(faults_with("cp.async.commit_group; cp.async.wait_group 1;", "ld.shared.u32 %r0, [%r1];"));
  CHECK_FALSE(faults_with("", "ld.shared.u32 %r2, [%r1+128];"));

  const std::string attach = R"(.shared .b64 gate; mbarrier.init.shared.b64 [gate], 32;
                                cp.async.mbarrier.arrive.noinc.shared.b64 [gate];)";
  CHECK(faults_with(attach));
  CHECK_FALSE(faults_with(attach + "mbarrier.test_wait.parity.shared.b64 %p1, [gate], 0;"));
}

TEST_CASE("a cp.async's store is announced when it starts and again at its wait") {
  TestDevice device(R"(.shared .b32 tile[32]; mad.lo.u32 %r1, %t, 4, tile;
                       cp.async.ca.shared.global [%r1], [%own], 4; cp.async.wait_all; cp.async.wait_all;)");
  device.run_cleanly();
  REQUIRE(device.accesses.size() == 4);
  CHECK(device.accesses[1].copy == AsyncCopy::started);
  CHECK(device.accesses[2].copy == AsyncCopy::landed);
  CHECK(device.accesses[2].lanes == kAllLanes);
}

TEST_CASE("a wmma tile must be aligned, in shared or global memory, and the same for a whole warp") {
  const auto problem = [](const std::string& address, int stride, unsigned threads = 32) -> std::optional<TileProblem> {
    TestDevice device(address + R"(wmma.load.c.sync.aligned.row.m16n16k16.f32
                                   {%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7}, [%rd1], )" +
                      std::to_string(stride) + ";");
    device.run(threads);
    if (device.faults.empty()) return std::nullopt;
    CHECK(device.faults[0].kind == FaultKind::bad_tile);
    return device.faults[0].tile_problem;
  };
  const auto at = [](int offset) { return "add.u64 %rd1, %base, " + std::to_string(offset) + ";"; };
  CHECK_FALSE(problem(at(32), 20));
  CHECK(problem(at(0), 18) == TileProblem::stride);
  CHECK(problem(at(8), 16) == TileProblem::address);
  CHECK(problem(at(16), 16) == TileProblem::documented_address);
  CHECK(problem(at(0), 16, 48) == TileProblem::partial_warp);
  CHECK(problem("mad.wide.u32 %rd1, %t, 32, %base;", 16) == TileProblem::lanes_differ);
  CHECK(problem(".local .align 32 .b8 own[1024]; cvta.local.u64 %rd1, own;", 16) == TileProblem::local_memory);
}

TEST_CASE("a lane must be in its own mask") {
  for (const char* call : {"bar.warp.sync 0xffff;", "vote.sync.ballot.b32 %r0, 1, 0xffff;"}) {
    TestDevice(call).run_cleanly(16);
    TestDevice device(call);
    device.run(32);
    CHECK(device.line_of_only(FaultKind::outside_own_mask) == 1);
    CHECK(device.faults[0].thread == 16);
  }
}

TEST_CASE("a thread may exit before a barrier, but not go round it and carry on") {
  const std::string guarded = R"(
      .loc 1 2 0
      setp.ge.u32 %p1, %t, 40; @%p1 bra PAST;
      .loc 1 4 0
      bar.sync 0;
    PAST: .loc 1 6 0
  )";
  TestDevice skips(guarded, "", "\nif (t < n) {\n\n__syncthreads();\n}\nout[t] = 0;\nreturn;");
  skips.run(64);
  CHECK(skips.line_of_only(FaultKind::skipped_barrier) == 4);
  CHECK(skips.faults[0].other_thread == 40);
  CHECK(skips.execution->line_of(skips.faults[0].other_site).line == 6);

  SUBCASE("all take the same way") { TestDevice(guarded, "", "\n").run_cleanly(40); }
  SUBCASE("it does no more work") { TestDevice(guarded + "@%p1 exit;", "", "\n").run_cleanly(64); }
  SUBCASE("the compiler merged two stores") {
    TestDevice(guarded, "", "\nif (t >= n) { out[t] = 0;\nreturn; }\n__syncthreads();\n\nout[t] = 1;").run_cleanly(64);
  }
}

TEST_CASE("copies that the compiler makes of one barrier are one barrier") {
  const auto body = [](int column) {
    return "setp.lt.u32 %p1, %t, 32; @%p1 bra LOW; .loc 1 3 5\n bar.sync 0; bra DONE; LOW: .loc 1 3 " +
           std::to_string(column) + "\n bar.sync 0; DONE:";
  };
  TestDevice(body(5)).run_cleanly(64);
  TestDevice two(body(30));
  two.run(64);
  CHECK(two.line_of_only(FaultKind::barrier_divergence) == 3);
}

// On an H100, this function's frame is 16 bytes. With the default stack, 61 calls of it work and 65 fault.
TEST_CASE("recursion overflows the stack where it does on a GPU") {
  const auto run = [](int calls, std::uint64_t stack_bytes) {
    TestDevice device("{ .param .b32 a, b; st.param.b32 [a], " + std::to_string(calls - 1) + "; call (b), mix, (a); }",
                      R"(.func (.param .b32 result) mix(.param .b32 n) {
          .reg .b32 %r<5>; .reg .pred %p; ld.param.b32 %r1, [n]; mov.b32 %r4, 1;
          setp.eq.u32 %p, %r1, 0; @%p bra DONE; sub.u32 %r2, %r1, 1;
          { .param .b32 a, b; st.param.b32 [a], %r2; call (b), mix, (a); ld.param.b32 %r3, [b]; }
          xor.b32 %r4, %r3, 5;
        DONE: st.param.b32 [result], %r4; ret; })");
    device.machine.stack_bytes = stack_bytes;
    const Progress progress = device.run(1);
    if (progress != Progress::finished) CHECK(device.faults.at(0).kind == FaultKind::stack_overflow);
    return progress;
  };
  CHECK(run(61, kDefaultStackBytes) == Progress::finished);
  CHECK(run(65, kDefaultStackBytes) == Progress::illegal_address);
  CHECK(run(65, 2048) == Progress::finished);
  CHECK(TestDevice("alloca.u64 %rd1, 2048;").run() == Progress::illegal_address);
}

TEST_CASE("an index that overflowed is traced to its multiplication and its buffer") {
  const auto body = [](const std::string& reduce) {
    return ".loc 1 2 0\n mul.lo.s32 %r1, %t, 100000000; .loc 1 3 0\n" + reduce +
           "mul.wide.s32 %rd1, %r2, 4; add.s64 %rd2, %base, %rd1; ld.global.u32 %r0, [%rd2];";
  };
  TestDevice device(body("div.s32 %r2, %r1, 3000000;"));
  device.run();
  CHECK(device.line_of_only(FaultKind::out_of_bounds) == 3);
  const Fault& fault = device.faults[0];
  CHECK(fault.allocation == device.buffer);
  REQUIRE(fault.overflow);
  CHECK(fault.overflow->exact == 2'200'000'000);
  CHECK(device.execution->line_of(fault.overflow->site).line == 2);

  TestDevice hash(body("shr.u32 %r3, %r1, 31; neg.s32 %r4, %r3; add.s32 %r2, %r4, 0;"));
  hash.run();
  CHECK(hash.line_of_only(FaultKind::out_of_bounds) == 3);
  CHECK_FALSE(hash.faults[0].overflow);
}

TEST_CASE("observers learn which extern shared name an address came from") {
  TestDevice device("mad.lo.u32 %r1, %t, 4, b; st.shared.u32 [%r1], 1; ld.shared.u32 %r0, [a];",
                    ".extern .shared .align 4 .b8 a[]; .extern .shared .align 4 .b8 b[];");
  device.launch.dynamic_shared_bytes = 128;
  device.run_cleanly();
  const auto names = device.execution->extern_shared_names();
  CHECK(names[device.accesses[0].extern_array - 1] == "b");
  CHECK(names[device.accesses[1].extern_array - 1] == "a");
  CHECK(device.word(0) == 1);
}

}  // namespace cudalab::ptx
