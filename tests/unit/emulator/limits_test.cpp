#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

TEST_CASE_FIXTURE(ScriptedProcess, "a reset empties the device heap, and restores variables and limits") {
  constexpr std::uint64_t kMostOfTheHeap = 6 << 20;
  const auto heap_has_room = [&] {
    const std::uint64_t result = allocate(8);
    launch("allocate", result, kMostOfTheHeap);
    return download<std::uint64_t>(result) != 0;
  };
  value("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitStackSize, 4096});
  call("cudaGetSymbolAddress", protocol::FindVariable{}, protocol::text_bytes("counter"));
  const std::uint64_t counter = protocol::Reader(last.payload).take<protocol::PointerDescription>().address;
  launch("store", counter, 1);
  CHECK(heap_has_room());
  CHECK_FALSE(heap_has_room());

  value("cudaDeviceReset", protocol::ResetDevice{});
  CHECK(download<std::uint32_t>(counter) == 7);
  CHECK(value("cudaDeviceGetLimit", protocol::GetLimit{cudaLimitStackSize}) == 1024);
  CHECK(call("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitMallocHeapSize, 7 << 20}) == cudaSuccess);
  CHECK(heap_has_room());
  CHECK(findings().empty());
}

TEST_CASE_FIXTURE(ScriptedProcess, "a reset frees what cudaMalloc gave, and keeps what cudaMallocAsync gave") {
  const std::uint64_t plain = allocate(4);
  const std::uint64_t pooled =
      value("cudaMallocAsync", protocol::AllocateInStream{stream(), protocol::kDefaultPool, 4});
  value("cudaDeviceReset", protocol::ResetDevice{});
  CHECK(call("cudaFree", protocol::Free{pooled}) == cudaSuccess);
  CHECK(call("cudaFree", protocol::Free{plain}) == cudaErrorInvalidValue);
}

TEST_CASE_FIXTURE(ScriptedProcess, "the sizes of the heap and the printf buffer are fixed by their first use") {
  launch("allocate", allocate(8), 16);
  CHECK(call("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitPrintfFifoSize, 1 << 20}) == cudaSuccess);
  CHECK(call("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitMallocHeapSize, 1 << 20}) == cudaErrorInvalidValue);
  launch("print", 0);
  CHECK(call("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitPrintfFifoSize, 1 << 20}) == cudaErrorInvalidValue);
  CHECK(call("cudaDeviceSetLimit", protocol::SetLimit{cudaLimitDevRuntimeSyncDepth, 4}) == cudaErrorUnsupportedLimit);
}

TEST_CASE_FIXTURE(ScriptedProcess, "what kernels print is cut short with one note, and the run goes on") {
  setup.limits.output_bytes = 24;
  const std::uint64_t device = allocate(4);
  for (int i = 0; i < 10; ++i) launch("print", 0);
  launch("store", device, 42);
  CHECK(download<std::uint32_t>(device) == 42);
  CHECK(printed == "hellohellohe" + detectors::printing_cut_note(12));
  CHECK(findings().empty());
  CHECK(trace.complete);
}

TEST_CASE_FIXTURE(ScriptedProcess, "an endless loop of calls ends at run_seconds, and is named") {
  setup.limits.run_seconds = 2;
  seconds_per_reading = 0.1;
  const std::uint64_t device = allocate(4);
  std::function<void()> iteration;
  SUBCASE("memsets") {
    iteration = [&] { at(7).fill(device, 4); };
  }
  SUBCASE("questions") {
    iteration = [&] { at(7).call("cudaMemGetInfo", protocol::CountFreeMemory{}); };
  }
  SUBCASE("failing calls") {
    iteration = [&] { at(7).call("cudaFree", protocol::Free{kPageable}); };
  }
  for (int i = 0; i < 100 && !emulator().over(); ++i) iteration();
  REQUIRE(emulator().over());
  CHECK(findings("api-error") == "timeout");
  CHECK(mentions(trace.findings[0].message, "`run_seconds`"));
  CHECK(trace.findings[0].locations.at(0).at.line == 7);
}

TEST_CASE_FIXTURE(ScriptedProcess, "slow calls that are not in a loop are no timeout") {
  setup.limits.run_seconds = 1;
  seconds_per_reading = 10;
  const std::uint64_t device = allocate(4);
  for (int i = 0; i < 10; ++i) fill(device, 4);
  CHECK(findings().empty());
}

TEST_CASE_FIXTURE(ScriptedProcess, "a loop of launches that spends the instruction budget is named at the launch") {
  setup.limits.warp_instructions = 1000;
  const std::uint64_t device = allocate(4);
  for (int i = 0; i < 2000 && !emulator().over(); ++i) at(7).launch("store", device);
  REQUIRE(findings() == "timeout");
  CHECK(mentions(trace.findings[0].help, "host loop"));
  CHECK(trace.findings[0].locations.at(0).at.line == 7);
}

TEST_CASE_FIXTURE(ScriptedProcess, "registers limit the size of a block, and occupancy, as on an H100") {
  setup.resources = {{{.symbol = "store", .registers = 101}}};
  const std::uint64_t number = kernel("store");
  const auto description = protocol::Reader(last.payload).take<protocol::KernelDescription>();
  CHECK(description.registers == 101);
  CHECK(description.most_threads == 512);
  CHECK(value("cudaOccupancy", protocol::CountResidentBlocks{number, 256, 0}) == 2);
  const std::uint64_t device = allocate(4);
  CHECK(launch("store", device, 0, protocol::kLegacyStream, 512) == cudaSuccess);
  CHECK(launch("store", device, 0, protocol::kLegacyStream, 513) == cudaErrorLaunchOutOfResources);
  REQUIRE(findings() == "api-error");
  CHECK(mentions(trace.findings[0].help, "at most 512 threads"));
}

}  // namespace
}  // namespace cudalab::emulator
