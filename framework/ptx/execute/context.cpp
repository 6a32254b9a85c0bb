#include "framework/ptx/execute/context.hpp"

#include <utility>

namespace cudalab::ptx {

Context::Context(const Launch& of, Machine& on, Observer& observed_by)
    : launch(of),
      program(of.kernel->program()),
      machine(on),
      observer(observed_by),
      parameters(of.parameters),
      shared_objects(program.shared_objects),
      sites(program.code.size() + 1) {
  parameters.resize(launch.kernel->parameter_bytes + TaggedBytes::kPadding);
  shared_objects.back().size = launch.dynamic_shared_bytes;
}

Fault Context::fault(FaultKind kind, const Warp& warp, Site site, unsigned lane, std::string detail) {
  return {.kind = kind, .site = site, .block = warp.id.block, .thread = warp.thread(lane), .detail = std::move(detail)};
}

void Context::announce(const Fault& fault) {
  const bool on_heap = fault.allocation && fault.allocation->buffer.kind == MemoryKind::heap;  // One for each thread.
  if (announced_.emplace(fault.kind, fault.site, on_heap ? nullptr : fault.allocation, fault.tile_problem).second)
    observer.faulted(fault);
}

void Context::halt(const Fault& fault, Progress progress) {
  announce(fault);
  throw Halt{progress};
}

void Context::reserve(std::uint64_t bytes, Site site) {
  constexpr std::uint64_t kMostStateBytes = 1ULL << 30;
  if ((reserved_ += bytes) <= kMostStateBytes) return;
  halt({.kind = FaultKind::limit,
        .site = site,
        .detail = "its running threads need more than 1 GiB of registers and stack"},
       Progress::abandoned);
}

}  // namespace cudalab::ptx
