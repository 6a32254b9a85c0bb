#include "framework/detectors/runtime/gpu_problems.hpp"
#include "framework/detectors/runtime/launch_problems.hpp"
#include "framework/detectors/runtime/memory_problems.hpp"
#include "framework/detectors/runtime/stream_problems.hpp"
#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

/// A reset keeps other GPUs' memory, a lab's arguments, the module's variables, and, as CUDA documents, memory from
/// cudaMallocAsync.
bool survives_reset(const Call& call, const memory::Allocation& allocation) {
  return allocation.buffer.gpu != call.site.gpu || allocation.buffer.provided || allocation.buffer.pooled ||
         call.gpu.modules.owns(allocation.id);
}

void reset_device(Call& call) {
  Gpu& gpu = call.gpu;
  Buffers& buffers = call.process.buffers;
  const SourceLine& at = call.site.at;
  for (BufferId id = 0; id < buffers.space().buffer_count(); ++id) {
    memory::Allocation& allocation = buffers.space().at(id);
    if (allocation.buffer.released || survives_reset(call, allocation)) continue;
    if (allocation.buffer.allocated_by) {
      Operation release = call.operation();
      describe_work(ReleaseWork{id}, release);
      call.process.threads.record(call.thread, std::move(release));
    }
    call.answer_with(buffers.release(allocation, at));
  }
  call.captures.clear(gpu.id);
  call.graphs.destroy_for_reset(call.site);
  gpu.modules.reset();
  gpu.limits.reset();
  gpu.textures.destroy_all(at);
  call.streams.created().destroy_for_reset(call.site);
  call.events.destroy_for_reset(call.site);
  call.pools.destroy_for_reset(call.site);
  gpu.peers = 0;
  for (Gpu& other : call.gpus) other.peers &= ~protocol::only(gpu.id);
  call.process.launcher.forget();
  // After a kernel's fault the reset succeeds, but the process cannot use the device again.
  call.status = cudaSuccess;
  if (gpu.sticky_error != cudaSuccess) gpu.sticky_error = cudaErrorDevicesUnavailable;
}

}  // namespace

void perform(Call& call, const protocol::Refuse& request) {
  protocol::require(request.status > cudaSuccess && request.status <= cudaErrorUnknown, "an error code is unknown");
  fail<problems::kRefusedByHost>(static_cast<cudaError_t>(request.status),
                                 protocol::as_text(call.payload.rest()).substr(0, 500));
}

void perform(Call& call, const protocol::DescribeDevice& /*request*/) {
  const timing::Profile& profile = call.gpu.profile;
  protocol::DeviceDescription description{.compute_capability = profile.compute_capability,
                                          .multiprocessors = profile.multiprocessors,
                                          .copy_engines = profile.copy_engines,
                                          .clock_khz = profile.clock_khz,
                                          .memory_clock_khz = profile.memory_clock_khz,
                                          .memory_bus_bits = profile.memory_bus_bits,
                                          .threads_per_multiprocessor = profile.threads_per_multiprocessor,
                                          .blocks_per_multiprocessor = profile.blocks_per_multiprocessor,
                                          .shared_bytes_per_multiprocessor = profile.shared_bytes_per_multiprocessor,
                                          .shared_bytes_per_block_opt_in = profile.shared_bytes_per_block_opt_in,
                                          .memory_bytes = profile.memory_bytes,
                                          .l2_bytes = profile.l2_bytes,
                                          .count = call.gpus.size()};
  profile.name.copy(description.name.data(), description.name.size() - 1);
  call.answer_with(description);
}

void perform(Call& call, const protocol::ResetDevice& /*request*/) {
  call.wait_for_device(WaitKind::device);
  call.drain(reset_device);
}

void perform(Call& call, const protocol::SetLimit& request) { call.gpu.limits.set(request.limit, request.value); }

void perform(Call& call, const protocol::GetLimit& request) { call.value = call.gpu.limits.get(request.limit); }

void perform(Call& call, const protocol::SetPeerAccess& request) {
  protocol::require(request.peer < call.gpus.size(), "a GPU is unknown");
  Gpu& gpu = call.gpu;
  const protocol::GpuSet peer = protocol::only(request.peer);
  const bool enables = request.enabled != 0;
  if (enables && request.peer == gpu.id) fail<problems::kOwnPeer>(cudaErrorPeerAccessUnsupported, gpu.id);
  if (enables == ((gpu.peers & peer) != 0)) {
    // The program has what it asked for, and many programs expect these two errors. So they are no finding.
    call.status = enables ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled;
    return;
  }
  gpu.peers ^= peer;
  gpu.visited |= peer;
}

void perform(Call& call, const protocol::FindKernel& request) {
  call.value = call.gpu.modules.find_function(request.module, protocol::as_text(call.payload.rest()));
  const Function& function = call.gpu.modules.function(call.value);
  const ptx::Kernel& kernel = *function.kernel;
  call.answer_with(protocol::KernelDescription{.static_shared_bytes = kernel.static_shared_bytes,
                                               .local_bytes = function.local_bytes,
                                               .most_threads = function.most_threads(),
                                               .most_dynamic_shared_bytes = function.most_dynamic_shared_bytes(),
                                               .architecture = function.architecture,
                                               .parameter_bytes = kernel.parameter_bytes,
                                               .registers = function.registers});
  for (const ptx::Parameter& parameter : kernel.parameters) {
    call.answer_with(protocol::ParameterSlot{parameter.offset, parameter.size});
  }
}

void perform(Call& call, const protocol::FindVariable& request) {
  const Buffer& buffer = call.gpu.modules.find_variable(request.module, protocol::as_text(call.payload.rest())).buffer;
  if (buffer.kind == MemoryKind::managed) {
    for (Gpu& gpu : call.gpus) gpu.modules.load();
  }
  call.answer_with(protocol::PointerDescription{buffer.address, buffer.size, 0, buffer.kind, call.gpu.id});
}

void perform(Call& call, const protocol::AllowDynamicShared& request) {
  Function& function = call.gpu.modules.function(request.kernel);
  const std::int64_t most = most_opt_in_bytes(call.gpu.profile, function);
  if (request.bytes < 0 || request.bytes > most) {
    fail<problems::kSharedTooLarge>(cudaErrorInvalidValue, request.bytes, most);
  }
  function.opted_in_shared_bytes = static_cast<std::uint32_t>(request.bytes);
}

void perform(Call& call, const protocol::CountResidentBlocks& request) {
  call.value = resident_blocks(call.gpu.profile, call.gpu.modules.function(request.kernel), request.threads,
                               request.dynamic_shared_bytes);
}

void perform(Call& call, const protocol::Destroy& request) {
  const SourceLine& at = call.site.at;
  switch (request.kind) {
    case protocol::Destroy::stream:
      if (request.handle == 0 || request.handle == protocol::kLegacyStream ||
          request.handle == protocol::kPerThreadStream) {
        fail<problems::kDestroyDefaultStream>(cudaErrorInvalidResourceHandle);
      }
      call.captures.forget(call.streams.created().at(request.handle), at);
      return call.streams.created().destroy(request.handle, at);
    case protocol::Destroy::event:
      return call.events.destroy(request.handle, at);
    case protocol::Destroy::graph:
      call.graphs.require_outermost(request.handle, cudaErrorInvalidValue);
      return call.graphs.destroy(request.handle, at);
    case protocol::Destroy::graph_exec:
      call.graphs.execs().at(request.handle) = {};
      return call.graphs.execs().destroy(request.handle, at);
    case protocol::Destroy::graph_node:
      call.graphs.require_removable(call.graphs.node(request.handle).graph);
      [[fallthrough]];
    case protocol::Destroy::rejected_node:
      return call.graphs.destroy_node(request.handle, at);
    case protocol::Destroy::pool:
      return call.pools.destroy(request.handle, at);
  }
  throw protocol::BadCommand("the kind of object to destroy is unknown");
}

}  // namespace cudalab::emulator
