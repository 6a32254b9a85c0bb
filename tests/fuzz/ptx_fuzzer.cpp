// Loads any text as PTX, and runs its kernel `k`, whose parameters all point at one buffer.
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "framework/ptx/execution.hpp"

namespace {

using namespace cudalab;

/// Reads the last byte that each access names, so that a wrong offset shows under a sanitizer.
class Reader : public ptx::Observer {
  void block_started(std::uint64_t, std::uint32_t) override {}
  void block_finished(std::uint32_t) override {}
  void accessed(const ptx::WarpAccess& access) override {
    for (unsigned lane = 0; lane < ptx::kWarpSize; ++lane) {
      if ((access.lanes >> lane & 1) != 0)
        last_ = access.contents[access.offsets[lane] + std::bit_width(access.used_bytes) - 1];
    }
  }
  void barrier_passed(std::uint32_t, std::span<const ptx::LaneMask>, bool) override {}
  void warp_synced(const ptx::WarpId&, ptx::LaneMask, ptx::Site) override {}
  void fenced(const ptx::WarpId&, ptx::LaneMask, ptx::Scope, ptx::Site) override {}
  void faulted(const ptx::Fault&) override {}

  volatile std::byte last_{};
};

void run_kernel(const ptx::Kernel& kernel, memory::AddressSpace& memory) {
  memory::Allocation* buffer = memory.allocate({.size = 4096});
  if (!buffer) return;
  buffer->mark_written({0, 2048});
  ptx::Launch launch{.kernel = &kernel, .grid = {2}, .block = {40}, .dynamic_shared_bytes = 64};
  launch.parameters.resize(kernel.parameter_bytes);
  for (const ptx::Parameter& parameter : kernel.parameters) {
    if (parameter.size == 8) std::memcpy(&launch.parameters[parameter.offset], &buffer->buffer.address, 8);
  }
  ptx::Machine machine{.memory = memory, .instructions_left = 20'000, .print_bytes_left = 1 << 16};
  Reader reader;
  ptx::Execution execution(launch, machine, reader);
  execution.run();
  execution.instruction_counters();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  memory::AddressSpace memory(1 << 20);
  try {
    const ptx::Module module(
        std::string(data, data + size), [](std::string_view path) { return std::optional<std::string>(path); },
        [&](Buffer buffer) { return memory.allocate(std::move(buffer)); });
    if (const ptx::Kernel* kernel = module.find_kernel("k")) run_kernel(*kernel, memory);
  } catch (const ptx::SyntaxError&) {
    return 0;
  }
  return 0;
}
