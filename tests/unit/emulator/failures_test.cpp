#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

TEST_CASE_FIXTURE(ScriptedProcess, "a failed launch is one finding, with no unwritten download and no leak after it") {
  const std::uint64_t device = allocate(64);
  CHECK(launch("store", device, 1, protocol::kLegacyStream, 2048) == cudaErrorInvalidValue);
  download<std::uint32_t>(device);
  CHECK(findings("") == "api-error");
}

TEST_CASE_FIXTURE(ScriptedProcess, "a failed allocation explains the null pointer that follows") {
  CHECK(call("cudaMalloc", protocol::Allocate{.size = 1ULL << 60}) == cudaErrorMemoryAllocation);
  CHECK(fill(0, 4) == cudaErrorInvalidValue);
  launch("store", 0);
  CHECK(synchronize() == cudaErrorIllegalAddress);
  CHECK(findings("") == "api-error");
}

TEST_CASE_FIXTURE(ScriptedProcess, "a failed call does not hide a mistake that has nothing to do with it") {
  CHECK(call("cudaStreamDestroy", protocol::Destroy{protocol::Destroy::stream, 0}) == cudaErrorInvalidResourceHandle);
  download<std::uint32_t>(allocate(4));
  CHECK(findings() == "api-error uninitialized-read");
}

TEST_CASE_FIXTURE(ScriptedProcess, "a kernel's fault appears at the next wait, and then sticks") {
  CHECK(launch("store", 0) == cudaSuccess);
  CHECK(synchronize() == cudaErrorIllegalAddress);
  CHECK(call("cudaMalloc", protocol::Allocate{.size = 4}) == cudaErrorIllegalAddress);
  CHECK(findings() == "invalid-pointer");
}

TEST_CASE_FIXTURE(ScriptedProcess, "only a whole allocation can be attached, and not singly to the legacy stream") {
  using Advise = protocol::AdviseManaged;
  const std::uint64_t managed = allocate(8192, MemoryKind::managed);
  const Handle one = stream();
  CHECK(call("cudaStreamAttachMemAsync", Advise{managed, 0, one, Advise::attach_single}) == cudaSuccess);
  CHECK(call("cudaStreamAttachMemAsync", Advise{managed, 4096, one, Advise::attach_single}) == cudaErrorInvalidValue);
  CHECK(call("cudaStreamAttachMemAsync", Advise{managed, 0, protocol::kLegacyStream, Advise::attach_single}) ==
        cudaErrorInvalidValue);
}

TEST_CASE_FIXTURE(ScriptedProcess, "a memset value gets a warning only if its bytes do not repeat") {
  const std::uint64_t device = allocate(16);
  for (const std::uint32_t fine : {0U, 255U, 0xffff'ffffU, 0x3f3f'3f3fU}) fill(device, 16, fine);
  at(7).fill(device, 16, 1000);
  CHECK(download<std::uint32_t>(device) == 0xe8e8'e8e8);
  REQUIRE(findings() == "memset-value");
  CHECK(trace.findings[0].locations.at(0).at.line == 7);
}

TEST_CASE_FIXTURE(ScriptedProcess, "a direction that contradicts the pointers gets a warning") {
  const std::uint64_t device = allocate(4), pinned = allocate(4, MemoryKind::pinned);
  const std::uint64_t managed = allocate(4, MemoryKind::managed);
  value("cudaMemcpy", protocol::Copy{kBlocking, {managed}, {pinned}, {4}, cudaMemcpyDeviceToHost});
  at(7).value("cudaMemcpy", protocol::Copy{kBlocking, {device}, {pinned}, {4}, cudaMemcpyDeviceToHost});
  REQUIRE(findings() == "copy-direction");
  CHECK(trace.findings[0].locations.at(0).at.line == 7);
  CHECK(mentions(trace.findings[0].help, "cudaMemcpyHostToDevice"));
}

TEST_CASE_FIXTURE(ScriptedProcess, "a command that makes no sense ends the run with a finding") {
  SUBCASE("a kernel that was never looked up") { call("launch", protocol::Launch{.target = kBlocking, .kernel = 99}); }
  SUBCASE("a warning as the reason to stop") { send(protocol::Stop{static_cast<std::uint64_t>(FindingKind::leak)}); }
  SUBCASE("a tag that was never given") { send(protocol::UseUnwritten{.tag = 5}); }
  SUBCASE("the end of a call that never began") { send(protocol::EndCall{}); }
  REQUIRE(emulator().over());
  CHECK(findings() == "host-crash");
}

}  // namespace
}  // namespace cudalab::emulator
