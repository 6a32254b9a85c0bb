#include "tests/hardware/on_executor.hpp"

#include <fmt/format.h>

#include <cstring>

#include "framework/ptx/execution.hpp"
#include "framework/support/error.hpp"

namespace cudalab::probes {
namespace {

class FaultCatcher : public ptx::Observer {
 public:
  std::string first_fault;

  void block_started(std::uint64_t, std::uint32_t) override {}
  void block_finished(std::uint32_t) override {}
  void accessed(const ptx::WarpAccess&) override {}
  void barrier_passed(std::uint32_t, std::span<const ptx::LaneMask>, bool) override {}
  void warp_synced(const ptx::WarpId&, ptx::LaneMask, ptx::Site) override {}
  void fenced(const ptx::WarpId&, ptx::LaneMask, ptx::Scope, ptx::Site) override {}
  void faulted(const ptx::Fault& fault) override {
    if (first_fault.empty()) first_fault = fmt::format("fault {} {}", static_cast<int>(fault.kind), fault.detail);
  }
};

}  // namespace

Words run_on_executor(const Probe& probe) {
  memory::AddressSpace memory(1 << 30);
  const ptx::Module module(
      module_text({&probe, 1}), [](std::string_view) { return std::nullopt; },
      [&](Buffer buffer) { return memory.allocate(std::move(buffer)); });
  ptx::Launch launch{module.find_kernel("probe0"), {probe.cases / kBlockThreads}, {kBlockThreads}};
  const auto pass = [&](const Words& words) {
    memory::Allocation* allocation = memory.allocate({.size = 8 * words.size()});
    std::memcpy(allocation->data, words.data(), allocation->buffer.size);
    allocation->mark_written({0, allocation->buffer.size});
    const auto address = std::as_bytes(std::span(&allocation->buffer.address, 1));
    launch.parameters.insert(launch.parameters.end(), address.begin(), address.end());
    return allocation;
  };
  Words outputs(probe.outputs.size() * probe.cases);
  pass(inputs_of(probe));
  const memory::Allocation* results = pass(outputs);
  pass(Words(launch.grid.x * kScratchBytes / 8));

  ptx::Machine machine{.memory = memory, .instructions_left = 1'000'000};
  FaultCatcher observer;
  const ptx::Progress progress = ptx::Execution(launch, machine, observer).run();
  if (progress != ptx::Progress::finished || !observer.first_fault.empty()) {
    throw Error(fmt::format("{} ended as {}: {}", probe.name, static_cast<int>(progress), observer.first_fault));
  }
  std::memcpy(outputs.data(), results->data, results->buffer.size);
  return outputs;
}

}  // namespace cudalab::probes
