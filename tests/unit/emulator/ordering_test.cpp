#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

TEST_CASE_FIXTURE(ScriptedProcess, "two streams are ordered only by what CUDA's rules say") {
  const std::uint64_t managed = allocate(4, MemoryKind::managed);
  const Handle one = stream(), two = stream();
  const Handle event = value("cudaEventCreate", protocol::CreateEvent{});
  launch("store", managed, 1, one);
  std::string expected;
  SUBCASE("nothing") { expected = "stream-race"; }
  SUBCASE("an event") {
    value("cudaEventRecord", protocol::RecordEvent{on(one), event});
    value("cudaStreamWaitEvent", protocol::WaitEvent{on(two), event});
  }
  SUBCASE("a wait on the host") { value("cudaStreamSynchronize", protocol::WaitForStream{.stream = one}); }
  SUBCASE("a prefetch on the legacy stream") {
    value("cudaMemPrefetchAsync",
          protocol::AdviseManaged{managed, 4, protocol::kLegacyStream, protocol::AdviseManaged::prefetch});
  }
  SUBCASE("a query, whose first answer is no") {
    CHECK(call("cudaStreamQuery", protocol::WaitForStream{.stream = one, .mode = protocol::WaitMode::query}) ==
          cudaErrorNotReady);
    expected = "stream-race";
  }
  SUBCASE("a query after a long sleep") {
    send(protocol::Elapse{200'000'000});
    CHECK(call("cudaStreamQuery", protocol::WaitForStream{.stream = one, .mode = protocol::WaitMode::query}) ==
          cudaSuccess);
  }
  launch("store", managed, 2, two);
  CHECK(findings() == expected);
}

TEST_CASE_FIXTURE(ScriptedProcess, "two hundred racing lines are one short finding") {
  const std::uint64_t device = allocate(4);
  std::array<Handle, 8> streams{};
  for (Handle& handle : streams) handle = stream();
  for (std::size_t i = 0; i < 200; ++i) launch("store", device, i, streams[i % streams.size()]);
  REQUIRE(findings() == "stream-race");
  CHECK(trace.findings[0].locations.size() == 8);
  CHECK(trace.findings[0].notes.back() == "there are also races at 192 more lines");
}

TEST_CASE_FIXTURE(ScriptedProcess, "races on a hundred buffers make only a few findings") {
  for (int i = 0; i < 100; ++i) {
    const std::uint64_t device = allocate(4);
    launch("store", device, 1, stream());
    launch("store", device, 2, stream());
  }
  findings();
  CHECK(trace.findings.size() == 8);
}

TEST_CASE_FIXTURE(ScriptedProcess, "a kernel that spins is parked until the host releases it") {
  const std::uint64_t flag = allocate(4, MemoryKind::pinned), device = allocate(4);
  const Handle one = stream();
  launch("spin", flag, 0, one);
  CHECK(last.reply.parked == 1);
  launch("store", device, 42, one);
  CHECK(call("cudaStreamQuery", protocol::WaitForStream{.stream = one, .mode = protocol::WaitMode::query}) ==
        cudaErrorNotReady);
  REQUIRE(emulator().timeout().has_value());
  SUBCASE("and then its successors run") {
    poke(flag, 1);
    time_out();
    CHECK_FALSE(emulator().timeout().has_value());
    CHECK(download<std::uint32_t>(device) == 42);
    CHECK(findings().empty());
  }
  SUBCASE("which is a timeout if the host waits for it instead") {
    synchronize();
    REQUIRE(emulator().over());
    CHECK(findings() == "timeout");
  }
}

TEST_CASE_FIXTURE(ScriptedProcess, "a callback holds its issuer until it is done or blocked") {
  CHECK(call("cudaLaunchHostFunc", protocol::RunOnHost{on(stream()), {.function = 1}}) == cudaErrorUnknown);
  REQUIRE(jobs.size() == 1);
  SUBCASE("done") {
    send(protocol::JobDone{}, {}, protocol::kCallbackThread);
    CHECK(last.reply.status == cudaSuccess);
    CHECK(findings().empty());
  }
  SUBCASE("blocked for ever, which is a deadlock once the host waits too") {
    send(protocol::ThreadState{protocol::kCallbackThread, protocol::ThreadState::blocked}, {},
         protocol::kCallbackThread);
    CHECK(last.reply.status == cudaSuccess);
    CHECK(synchronize() == cudaErrorUnknown);
    for (int i = 0; i < 100 && !emulator().over(); ++i) time_out();
    REQUIRE(findings() == "timeout");
    CHECK(mentions(trace.findings[0].message, "deadlocked"));
  }
}

}  // namespace
}  // namespace cudalab::emulator
