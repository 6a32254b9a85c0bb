#include "framework/emulator/device.hpp"

namespace cudalab::emulator {

Device::Device(Configuration configuration)
    : profile(configuration.profile),
      clock(profile),
      journal(configuration.setup.limits),
      sites(configuration.setup, std::move(configuration.locate)),
      hosts(journal),
      buffers(journal, configuration.setup.limits, profile.memory_bytes, configuration.shared_descriptor),
      graph_memory(buffers),
      modules(std::move(configuration.ptx), configuration.setup.own_files, journal, buffers),
      transfers(journal, buffers, configuration.setup.spoiling),
      scheduler(
          journal, buffers, transfers, hosts, clock,
          {.memory = buffers.space(),
           .instructions_left = configuration.setup.limits.warp_instructions,
           .print_bytes_left = configuration.setup.limits.output_bytes,
           .multiprocessors = static_cast<std::uint32_t>(profile.multiprocessors),
           .block_instructions = std::max(configuration.setup.limits.warp_instructions / 10, ptx::kBlockInstructions)}),
      streams(journal),
      events(journal, ResourceKind::event),
      graphs(journal),
      captures(streams, graphs) {
  journal.trace().device = profile.name;
}

}  // namespace cudalab::emulator
