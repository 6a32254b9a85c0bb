#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

struct HalfWritten : ScriptedProcess {
  /// 64 bytes, of which the first 32 are written.
  std::uint64_t half_written() {
    const std::uint64_t device = allocate(64);
    fill(device, 32);
    return device;
  }

  std::uint64_t provide(std::string_view name) {
    std::vector<std::byte> payload(name.size() + 64);
    std::memcpy(payload.data(), name.data(), name.size());
    send(protocol::Provide{static_cast<std::uint32_t>(MemoryKind::device), 0, 64, name.size()}, payload);
    return last.reply.value;
  }
};

TEST_CASE_FIXTURE(HalfWritten, "a partly unwritten download tells the host which bytes those are") {
  const std::uint64_t device = half_written();
  at(7).copy(kPageable, device, 64);
  REQUIRE(last.states.size() == 1);
  const protocol::HostRangeState hole = last.states[0];
  CHECK(hole.address == kPageable + 32);
  CHECK(hole.size == 32);

  SUBCASE("and is no mistake") { CHECK(findings().empty()); }
  SUBCASE("until host code reads them, which is one finding") {
    at(8).send(protocol::UseUnwritten{hole.tag});
    at(9).send(protocol::UseUnwritten{hole.tag});
    REQUIRE(findings() == "uninitialized-read");
    CHECK(trace.findings[0].locations.at(0).at.line == 8);
    CHECK(trace.findings[0].locations.at(1).at.line == 7);
  }
  SUBCASE("a later download of written bytes takes that back") {
    fill(device, 64);
    copy(kPageable, device, 64);
    REQUIRE(last.states.size() == 1);
    CHECK(last.states[0].tag == 0);
    CHECK(last.states[0].size == 64);
  }
  SUBCASE("they stay unwritten when they are uploaded again") {
    const std::uint64_t other = allocate(64);
    send(protocol::DeclareUnwritten{}, protocol::bytes_of(hole));
    copy(other, kPageable, 64, protocol::bytes_of(std::array<char, 64>{}));
    download<std::uint32_t>(other + 28);
    at(9).download<std::uint32_t>(other + 32);
    REQUIRE(findings() == "uninitialized-read");
    CHECK(trace.findings[0].locations.at(0).at.line == 9);
  }
}

TEST_CASE_FIXTURE(HalfWritten, "a wholly unwritten download is one finding, and the host is told nothing more") {
  const std::uint64_t device = half_written(), other = allocate(64);
  CHECK(copy(other, device + 32, 32) == cudaSuccess);
  copy(allocate(32, MemoryKind::pinned), other, 32);
  CHECK(last.states.empty());
  CHECK(findings() == "uninitialized-read");
}

TEST_CASE_FIXTURE(HalfWritten, "what the host writes to pinned memory is written again") {
  const std::uint64_t pinned = allocate(64, MemoryKind::pinned), other = allocate(64);
  copy(pinned, half_written(), 64);
  std::string expected = "uninitialized-read";
  SUBCASE("not written") {}
  SUBCASE("written") {
    const protocol::AccessRun run{
        .address = pinned + 32, .length = 4, .site = 1, .mode = static_cast<std::uint32_t>(AccessMode::write)};
    send(protocol::HostAccesses{}, protocol::bytes_of(run));
    expected.clear();
  }
  copy(other, pinned, 64);
  download<std::uint32_t>(other + 32);
  CHECK(findings() == expected);
}

TEST_CASE_FIXTURE(HalfWritten, "unwritten bytes in a lab's output are a mistake only where it is compared") {
  setup.lab = true;
  std::string expected;
  SUBCASE("compared") {
    setup.graded_bytes["out"] = ByteSet({0, 40});
    expected = "uninitialized-read";
  }
  SUBCASE("padding") { setup.graded_bytes["out"] = ByteSet({0, 32}); }
  const std::uint64_t out = provide("out");
  send(protocol::BeginCall{});
  copy(out, half_written(), 64);
  send(protocol::EndCall{});
  CHECK(findings() == expected);
}

}  // namespace
}  // namespace cudalab::emulator
