#include "tests/unit/emulator/scripted_process.hpp"

namespace cudalab::emulator {
namespace {

template <class Body>
Handle captured(ScriptedProcess& process, Handle stream, Body body) {
  process.value("cudaStreamBeginCapture", protocol::BeginCapture{stream});
  body();
  return process.value("cudaStreamEndCapture", protocol::EndCapture{stream});
}

TEST_CASE_FIXTURE(ScriptedProcess, "captured work runs only when its graph is launched") {
  const std::uint64_t device = allocate(4);
  const Handle one = stream();
  fill(device, 4);
  const Handle graph = captured(*this, one, [&] { launch("store", device, 42, one); });
  CHECK(download<std::uint32_t>(device) == 0);
  value("cudaGraphLaunch", protocol::LaunchGraph{value("cudaGraphInstantiate", protocol::Instantiate{graph}), one});
  CHECK(download<std::uint32_t>(device) == 42);
  CHECK(findings().empty());
}

TEST_CASE_FIXTURE(ScriptedProcess, "a forbidden call in a capture is one finding, whatever fails after it") {
  const Handle one = stream();
  value("cudaStreamBeginCapture", protocol::BeginCapture{one});
  CHECK(synchronize() == cudaErrorStreamCaptureUnsupported);
  CHECK(call("cudaStreamEndCapture", protocol::EndCapture{one}) == cudaErrorStreamCaptureInvalidated);
  CHECK(call("cudaGraphInstantiate", protocol::Instantiate{}) == cudaErrorInvalidValue);
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{0, one}) == cudaErrorInvalidValue);
  CHECK(findings("") == "api-error");
}

TEST_CASE_FIXTURE(ScriptedProcess, "a graph that allocates has the restrictions that an H100 shows") {
  const Handle one = stream();
  std::uint64_t address = 0;
  const Handle graph = captured(*this, one, [&] {
    address = value("cudaMallocAsync", protocol::AllocateInStream{one, protocol::kDefaultPool, 4});
  });
  const Handle exec = value("cudaGraphInstantiate", protocol::Instantiate{graph});
  CHECK(call("cudaGraphInstantiate", protocol::Instantiate{graph}) == cudaErrorNotSupported);
  CHECK(call("cudaGraphClone", protocol::CloneGraph{graph}) == cudaErrorNotSupported);
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{exec, one}) == cudaSuccess);
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{exec, one}) == cudaErrorInvalidValue);
  value("cudaFreeAsync", protocol::FreeInStream{one, address});
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{exec, one}) == cudaSuccess);

  value("cudaGraphExecDestroy", protocol::Destroy{protocol::Destroy::graph_exec, exec});
  CHECK(call("cudaGraphInstantiate", protocol::Instantiate{graph, 1ULL << 40}) == cudaErrorInvalidValue);
  const Handle frees =
      value("cudaGraphInstantiate", protocol::Instantiate{graph, cudaGraphInstantiateFlagAutoFreeOnLaunch});
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{frees, one}) == cudaSuccess);
  CHECK(call("cudaGraphLaunch", protocol::LaunchGraph{frees, one}) == cudaSuccess);
}

TEST_CASE_FIXTURE(ScriptedProcess, "an update can resize a memset of one row, but not one of several") {
  const std::uint64_t device = allocate(4096);
  const Handle one = stream();
  const auto memset_of = [&](protocol::Extent extent) {
    return captured(*this, one, [&] { value("cudaMemset2DAsync", protocol::Fill{on(one), {device, 64}, extent}); });
  };
  const auto update = [&](protocol::Extent before, protocol::Extent after) {
    const Handle exec = value("cudaGraphInstantiate", protocol::Instantiate{memset_of(before)});
    return value("cudaGraphExecUpdate", protocol::UpdateExec{exec, memset_of(after)});
  };
  CHECK(update({32, 1}, {16, 1}) == cudaGraphExecUpdateSuccess);
  CHECK(update({32, 4}, {32, 4}) == cudaGraphExecUpdateSuccess);
  CHECK(update({32, 4}, {32, 8}) == cudaGraphExecUpdateErrorParametersChanged);
}

TEST_CASE_FIXTURE(ScriptedProcess,
                  "help for a race with a graph's node names the stream that the graph was launched on") {
  const std::uint64_t device = allocate(4);
  const Handle one = stream(), two = stream(), three = stream();
  const Handle graph = captured(*this, one, [&] { launch("store", device, 1, one); });
  value("cudaGraphLaunch", protocol::LaunchGraph{value("cudaGraphInstantiate", protocol::Instantiate{graph}), two});
  launch("store", device, 2, three);
  REQUIRE(findings() == "stream-race");
  CHECK(trace.findings[0].help.starts_with("record an event on stream 2"));
}

}  // namespace
}  // namespace cudalab::emulator
