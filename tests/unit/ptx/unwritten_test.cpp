#include "tests/unit/ptx/test_device.hpp"

namespace cudalab::ptx {
namespace {

/// Loads a word of which only the lowest byte was written into %r1, at line 3, and one with none into %r2, at line 4.
const std::string kLoadUnwritten = R"(
    .shared .align 8 .b32 words[4]; st.shared.u8 [words], 7;
    .loc 1 3 0
    ld.shared.u32 %r1, [words];
    .loc 1 4 0
    ld.shared.u32 %r2, [words+4];
    .loc 1 5 0
)";

std::string branch_on(const std::string& value) { return "setp.eq.u32 %p9, " + value + ", 99; @%p9 exit;"; }

/// The line that is blamed, in the kernel or when the host reads all of the buffer afterwards. 0 for none.
int blamed_line(const std::string& use) {
  TestDevice device(kLoadUnwritten + use);
  CHECK(device.run() == Progress::finished);
  if (!device.faults.empty()) return device.line_of_only(FaultKind::uninitialized);
  const auto read = device.buffer->first_read({0, 4 * TestDevice::kWords});
  return read ? read->at.line : 0;
}

}  // namespace

TEST_CASE("an unwritten value is announced at its first load, once it is used") {
  CHECK(blamed_line("add.u32 %r3, %r2, 1;") == 0);
  CHECK(blamed_line("add.u32 %r0, %r2, 1;") == 4);
  CHECK(blamed_line("setp.eq.u32 %p1, %r2, 1; @%p1 bra L; L:") == 4);
  CHECK(blamed_line("mad.wide.u32 %rd1, %r2, 4, %base; ld.global.u32 %r0, [%rd1];") == 4);
  CHECK(blamed_line("red.global.add.u32 [%base+400], %r2;") == 4);
  CHECK(blamed_line("red.shared.add.u32 [words+8], 1; .loc 1 6 0\n ld.shared.u32 %r0, [words+8];") == 5);
}

TEST_CASE("it travels through memory, shuffles and selections") {
  CHECK(blamed_line(".local .b32 v; st.local.u32 [v], %r2; ld.local.u32 %r3, [v]; add.u32 %r0, %r3, 1;") == 4);
  const std::string upper_half = "setp.lt.u32 %p1, %t, 16; selp.b32 %r3, 1, %r2, %p1;";
  CHECK(blamed_line(upper_half + "shfl.sync.idx.b32 %r4, %r3, 15, 31, -1; add.u32 %r0, %r4, 1;") == 0);
  CHECK(blamed_line(upper_half + "shfl.sync.idx.b32 %r4, %r3, 16, 31, -1; add.u32 %r0, %r4, 1;") == 4);
}

TEST_CASE("bits that are masked away are no use") {
  CHECK(blamed_line("and.b32 %r3, %r1, 255; add.u32 %r0, %r3, 1;") == 0);
  CHECK(blamed_line("and.b32 %r3, %r1, 256; add.u32 %r0, %r3, 1;") == 3);
  CHECK(blamed_line("cvt.s32.s8 %r3, %r1; add.u32 %r0, %r3, 1;") == 0);
  CHECK(blamed_line("add.u32 %r3, %r1, 1; st.global.u8 [%base+400], %r3;") == 0);
  CHECK(blamed_line("mov.b64 %rd1, {%r2, %t}; mov.b64 {%r3, %r4}, %rd1; add.u32 %r0, %r4, 1;") == 0);
  CHECK(blamed_line("setp.eq.u32 %p1, %r2, 1; setp.eq.u32 %p2, %t, 99; and.pred %p3, %p1, %p2; @%p3 bra L; L:") == 0);
}

TEST_CASE("padding moves to global memory silently and stays unwritten") {
  TestDevice device(kLoadUnwritten + "st.global.v2.u32 [%base+400], {%r1, %r2};");
  device.run_cleanly();
  CHECK(device.buffer->unwritten({0, 4096}) == ByteSet({401, 408}));
  CHECK(device.buffer->first_read({0, 4096})->at.line == 3);
  CHECK(blamed_line("mov.b32 %r0, %r2;") == 4);
}

TEST_CASE("a register that was never assigned is unwritten, but the optimiser may move it and branch on it") {
  CHECK(blamed_line("add.f32 %f1, %f1, 0f3F800000; st.global.f32 [%base+400], %f1;") == 5);
  CHECK(blamed_line("mov.b32 %r5, %r9; setp.lt.u32 %p1, %t, 32; selp.b32 %r0, 1, %r5, %p1; @%p9 bra L; L:") == 0);
}

TEST_CASE("a computed value may be stored in global memory, where it remembers its first read") {
  TestDevice device(kLoadUnwritten + R"(
      setp.ne.u32 %p1, %nctaid.x, 1; @%p1 bra LATER;
      add.u32 %r3, %r2, 1; st.global.u32 [%base+400], %r3; exit;
    LATER: .loc 1 8 0
      ld.global.u32 %r4, [%base+400];)" +
                    branch_on("%r4"));
  device.run_cleanly();
  CHECK(device.buffer->unwritten({0, 4096}) == ByteSet({400, 404}));
  const auto read = device.buffer->first_read({0, 4096});
  REQUIRE(read);
  CHECK(read->at.line == 4);
  REQUIRE(device.unwritten_stores.size() == 1);
  CHECK(device.unwritten_stores[0].stored_as == read);

  SUBCASE("a copy keeps it, and a write ends it") {
    memory::copy(*device.buffer, 2, *device.buffer, {0, 404});
    CHECK(device.buffer->first_read({400, 402}) == nullptr);
    CHECK(device.buffer->first_read({405, 406}) == read);
    device.buffer->mark_written({402, 406});
    device.buffer->mark_unwritten({402, 406});
    CHECK(device.buffer->first_read({0, 4096}) == nullptr);
  }
  SUBCASE("a later launch that uses it names that read, once") {
    device.run(32, 2);
    CHECK(device.line_of_only(FaultKind::uninitialized) == 8);
    CHECK(device.faults[0].earlier_read == read);
    CHECK_FALSE(memory::report_use(*read, {}));
  }
}

TEST_CASE("an unwritten byte stays unwritten through every instruction, in memory too") {
  for (const std::string change :
       {"not.b32 %r4, %r3;", "xor.b32 %r4, %r3, 255;", "sub.u32 %r4, 255, %r3;", "shr.u32 %r4, %r3, 1;",
        "shl.b32 %r4, %r3, 3;", "bfe.u32 %r4, %r3, 2, 3;", "brev.b32 %r5, %r3; shr.u32 %r4, %r5, 24;",
        "min.u32 %r4, %r3, 9;", "mul.lo.u32 %r4, %r3, 3;", "popc.b32 %r4, %r3;", "lop3.b32 %r4, %r3, 1, 2, 0x96;",
        "shfl.sync.idx.b32 %r4, %t, %r3, 31, -1;",
        "atom.shared.cas.b32 %r5, [words], %r3, 1; ld.shared.u8 %r4, [words];"}) {
    CAPTURE(change);
    CHECK(blamed_line("st.shared.u32 [words], 7; ld.shared.u8 %r3, [words+8]; .loc 1 6 0\n" + change +
                      "st.shared.u8 [words+8], %r4; ld.shared.u8 %r6, [words+8];" + branch_on("%r6")) == 5);
  }
  CHECK(blamed_line(".local .b8 v; and.b32 %r3, %r2, 15; st.local.u8 [v], %r3; ld.local.u8 %r4, [v];" +
                    branch_on("%r4")) == 4);
}

TEST_CASE("what cannot depend on unwritten bits is written") {
  const std::string low_half = "and.b32 %r5, %r4, 0xffff;" + branch_on("%r5");
  CHECK(blamed_line("shl.b32 %r3, %r2, 16; add.f16x2 %r4, %r3, %r3;" + low_half) == 0);
  CHECK(blamed_line("cvt.rn.f16x2.f32 %r4, %r2, %t;" + low_half) == 0);
  CHECK(blamed_line("cvt.rn.f16x2.f32 %r4, %t, %r2;" + low_half) == 4);
  CHECK(blamed_line("mad.lo.u32 %r4, %r2, %r0, 5;" + low_half) == 0);
  // A bit field is cleared, and then tested.
  CHECK(blamed_line("and.b32 %r3, %r2, -2; st.shared.u32 [words+4], %r3; ld.shared.u8 %r4, [words+4];"
                    "and.b32 %r5, %r4, 1;" +
                    branch_on("%r5")) == 0);
}

TEST_CASE("a branch whose ways only compute is no use, but what they compute is unwritten") {
  const std::string choose = "mov.u32 %r3, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra JOIN; add.u32 %r3, %t, 1; JOIN:";
  CHECK(blamed_line(choose + branch_on("%t")) == 0);
  CHECK(blamed_line(choose + branch_on("%r3")) == 4);
  CHECK(blamed_line("setp.eq.u32 %p1, %r2, 0; @%p1 bra JOIN; st.global.u32 [%base+400], 1; JOIN:") == 4);
}

TEST_CASE("a constant NaN is an unwritten value, unless the source could have asked for one") {
  const std::string body = ".loc 1 3 0\n add.f32 %r3, %t, 0f7FC00000; .loc 1 4 0\n" + branch_on("%r3");
  TestDevice device(body, "", "float acc[4]; acc[k] += x / 0.5f; __nanosleep(determinant);");
  device.run();
  CHECK(device.line_of_only(FaultKind::uninitialized) == 3);
  for (const char* source :
       {"", "x + NAN", "nanf(\"\")", "quiet_NaN()", "0.0f / 0.0f", "0 / 0.", "-INFINITY", "0x7FC00000"}) {
    CAPTURE(source);
    TestDevice(body, "", source).run_cleanly();
  }
}

TEST_CASE("the source shows an integer that device code updates before it assigns it") {
  SourceHints hints;
  hints.add_file("a.cu", R"(__global__ void k(int* in) {
  unsigned int sums[2][4];  // Not assigned.
  int filled[4];
  int total = 0;
  __shared__ int common;
  fill(filled); filled[0] += 1; total += 1; common += 1;
  sums[0][in[0]] += in[1];
}
void host() {
  int other;
  other++;
})");
  REQUIRE(hints.unassigned_updates().size() == 1);
  CHECK(hints.unassigned_updates()[0].name == "sums");
  CHECK(hints.unassigned_updates()[0].at.line == 7);
}

TEST_CASE("each block starts with unwritten shared memory") {
  TestDevice device(R"(
      .shared .b32 word; setp.eq.u32 %p1, %ctaid.x, 0; @%p1 st.shared.u32 [word], 1;
      ld.shared.u32 %r1, [word];)" +
                    branch_on("%r1"));
  device.run_cleanly(32, 1);
  device.run(32, 2);
  CHECK(device.line_of_only(FaultKind::uninitialized) == 1);
  CHECK(device.faults[0].block == 1);
}

}  // namespace cudalab::ptx
