#include "tests/unit/ptx/test_device.hpp"

namespace cudalab::ptx {
namespace {

Counters totals_of(const std::string& body, std::uint32_t threads = 32) {
  TestDevice device(body);
  device.run_cleanly(threads);
  return device.totals();
}

TEST_CASE("floating-point products are counted for each thread, and two in a packed pair") {
  const Counters counters = totals_of(R"(
      cvt.rn.f32.u32 %f1, %t; mul.f32 %f2, %f1, %f1; fma.rn.f32 %f3, %f2, %f1, %f1; add.f32 %f4, %f3, %f1;
      mul.lo.u32 %r1, %t, %t; fma.rn.f16x2 %r2, %r1, %r1, %r1; mov.b32 %r3, %f4; xor.b32 %r0, %r2, %r3;)");
  CHECK(counters[Counter::float_products] == 32 * (1 + 1 + 2));
  CHECK(counters[Counter::tensor_products] == 0);
}

TEST_CASE("a matrix product counts m * n * k for each warp") {
  const Counters counters = totals_of(R"(
      mov.f32 %f0, 0f00000000;
      mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%f1, %f2, %f3, %f4}, {%t, %t, %t, %t}, {%t, %t},
          {%f0, %f0, %f0, %f0};
      mov.b32 %r0, %f1;)",
                                      64);
  CHECK(counters[Counter::tensor_products] == 2 * 16 * 8 * 16);
  CHECK(counters[Counter::float_products] == 0);
}

/// One warp fetches and reads a first tile of 128 bytes, starts to fetch a second, and then runs `rest`.
Counters with_second_tile(const std::string& rest) {
  return totals_of(R"(
      .shared .align 4 .b8 tile[384]; .shared .b64 gate; .shared .b64 other; mad.lo.u32 %r1, %t, 4, tile;
      mbarrier.init.shared.b64 [gate], 32; mbarrier.init.shared.b64 [other], 32;
      cp.async.ca.shared.global [%r1], [%own], 4; cp.async.wait_all; ld.shared.u32 %r0, [%r1];
      cp.async.ca.shared.global [%r1+128], [%own], 4;)" +
                   rest);
}

std::uint64_t stalled_bytes(const std::string& rest) { return with_second_tile(rest)[Counter::stalled_copy_bytes]; }

constexpr const char* kUseFirstTile = "ld.shared.u32 %r2, [%r1]; add.u32 %r0, %r0, %r2;";

TEST_CASE("a copy stalls if its warp waits for it before it has read shared memory again") {
  const std::string commit = "cp.async.commit_group;", wait = "cp.async.wait_group 0;";
  CHECK(with_second_tile(commit + wait)[Counter::async_copy_bytes] == 256);
  CHECK(stalled_bytes(commit + wait) == 128);
  CHECK(stalled_bytes(commit + wait + wait) == 128);
  CHECK(stalled_bytes(commit + "ld.global.u32 %r0, [%own];" + wait) == 128);
  CHECK(stalled_bytes(commit + kUseFirstTile + wait) == 0);
  CHECK(stalled_bytes(commit + "cp.async.wait_group 1;" + kUseFirstTile + wait) == 0);
  CHECK(stalled_bytes(commit + kUseFirstTile + "cp.async.ca.shared.global [%r1+256], [%own], 4; cp.async.wait_all;") ==
        128);
}

TEST_CASE("a copy stalls unless a quarter of the step's reads are beside it") {
  const auto reading = [](int times) {
    std::string code;
    while (times-- > 0) code += "ld.volatile.shared.u32 %r2, [%r1];";
    return code;
  };
  const std::string wait = "cp.async.wait_all;", start = "cp.async.ca.shared.global [%r1+256], [%own], 4;";
  CHECK(stalled_bytes(reading(1) + wait + reading(15) + start + reading(1) + wait) == 128);
  CHECK(stalled_bytes(reading(1) + wait + reading(12) + start + reading(4) + wait) == 0);
}

TEST_CASE("a test of an mbarrier waits only for the copies that are attached to it") {
  const std::string attach = "cp.async.mbarrier.arrive.noinc.shared.b64 [gate];";
  const auto test = [](const std::string& barrier) {
    return "mbarrier.test_wait.parity.shared.b64 %p1, [" + barrier +
           "], 0; selp.u32 %r3, 1, 0, %p1; add.u32 %r0, %r0, %r3;";
  };
  CHECK(stalled_bytes(attach + test("gate")) == 128);
  CHECK(stalled_bytes(attach + test("other") + kUseFirstTile + test("gate")) == 0);
}

TEST_CASE("the copies of a warp that never reads shared memory do not stall") {
  const Counters counters = totals_of(R"(
      .shared .align 4 .b8 tile[256]; mad.lo.u32 %r1, %t, 4, tile;
      cp.async.ca.shared.global [%r1], [%own], 4; cp.async.wait_all;
      cp.async.ca.shared.global [%r1+128], [%own], 4; cp.async.wait_all;)");
  CHECK(counters[Counter::async_copy_bytes] == 256);
  CHECK(counters[Counter::stalled_copy_bytes] == 0);
}

}  // namespace
}  // namespace cudalab::ptx
