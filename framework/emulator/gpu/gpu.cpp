#include "framework/emulator/gpu/gpu.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::emulator {
namespace {

ptx::Machine new_machine(Process& process, const timing::Profile& profile) {
  const Limits& limits = process.journal.limits();
  return {.memory = process.buffers.space(),
          .instructions_left = limits.warp_instructions,
          .print_bytes_left = kernel_print_bytes(limits),
          .multiprocessors = static_cast<std::uint32_t>(profile.multiprocessors),
          .block_instructions = std::max(limits.warp_instructions / 10, ptx::kBlockInstructions)};
}

}  // namespace

Gpu::Gpu(Process& process, timing::Profile card, protocol::Spoiling spoiling)
    : profile(std::move(card)),
      clock(profile),
      memory(process.journal, process.buffers, profile.memory_bytes),
      modules(process, memory),
      machine(new_machine(process, profile)),
      limits(machine, profile.compute_capability),
      transfers(process, spoiling),
      scheduler(process, transfers, clock, machine),
      streams(process.journal),
      events(process.journal, ResourceKind::event) {}

}  // namespace cudalab::emulator
