#include <fmt/format.h>

#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

void release_everything(Call& call) {
  Device& device = call.device;
  const SourceLine& at = call.origin.at;
  for (BufferId id = 0; id < device.buffers.space().buffer_count(); ++id) {
    memory::Allocation& allocation = device.buffers.space().at(id);
    const Buffer& buffer = allocation.buffer;
    if (buffer.released || buffer.provided || device.modules.owns(id) || device.graph_memory.is_reservation(id))
      continue;
    if (buffer.allocated_by) {
      Operation release = call.operation();
      describe_work(ReleaseWork{id}, release);
      device.hosts.record(call.thread, std::move(release));
    }
    call.answer_with(device.buffers.release(allocation, at));
  }
  device.modules.reset();
  device.captures.clear();
  device.streams.created().destroy_all(at);
  device.events.destroy_all(at);
  device.graphs.graphs().destroy_all(at);
  device.graphs.execs().destroy_all(at);
  device.buffers.pools().destroy_all(at);
  // After a kernel's fault the reset succeeds, but the process cannot have the device again.
  call.status = cudaSuccess;
  if (device.sticky != cudaSuccess) device.sticky = cudaErrorDevicesUnavailable;
  device.limits = default_device_limits();
  device.scheduler.machine().heap_bytes = device.limits.at(cudaLimitMallocHeapSize);
  device.scheduler.machine().heap_bytes_used = 0;
}

}  // namespace

void perform(Call& call, const protocol::Refuse& request) {
  protocol::require(request.status > cudaSuccess && request.status <= cudaErrorUnknown, "an error has no meaning");
  fail(static_cast<cudaError_t>(request.status), std::string(protocol::as_text(call.payload.rest()).substr(0, 500)));
}

void perform(Call& call, const protocol::DescribeDevice& /*request*/) {
  const timing::Profile& profile = call.device.profile;
  protocol::DeviceDescription description{{},
                                          profile.compute_capability,
                                          profile.multiprocessors,
                                          profile.copy_engines,
                                          profile.clock_khz,
                                          profile.memory_clock_khz,
                                          profile.memory_bus_bits,
                                          profile.threads_per_multiprocessor,
                                          profile.blocks_per_multiprocessor,
                                          profile.shared_bytes_per_multiprocessor,
                                          profile.shared_bytes_per_block_opt_in,
                                          profile.memory_bytes,
                                          profile.l2_bytes};
  profile.name.copy(description.name.data(), description.name.size() - 1);
  call.answer_with(description);
}

void perform(Call& call, const protocol::ResetDevice& /*request*/) {
  call.wait_for_device(WaitKind::device);
  call.drain(release_everything);
}

void perform(Call& call, const protocol::SetLimit& request) {
  if (!call.device.limits.contains(request.limit)) fail(cudaErrorUnsupportedLimit, "there is no such limit");
  call.device.limits[request.limit] = request.value;
  if (request.limit == cudaLimitMallocHeapSize) call.device.scheduler.machine().heap_bytes = request.value;
}

void perform(Call& call, const protocol::GetLimit& request) {
  if (!call.device.limits.contains(request.limit)) fail(cudaErrorUnsupportedLimit, "there is no such limit");
  call.value = call.device.limits.at(request.limit);
}

void perform(Call& call, const protocol::FindKernel& request) {
  call.value = call.device.modules.find_function(request.module, protocol::as_text(call.payload.rest()));
  const Function& function = call.device.modules.function(call.value);
  const ptx::Kernel& kernel = *function.kernel;
  call.answer_with(protocol::KernelDescription{kernel.static_shared_bytes, kernel.local_bytes, function.most_threads(),
                                               function.most_dynamic_shared_bytes, function.architecture,
                                               kernel.parameter_bytes, 32});
  for (const ptx::Parameter& parameter : kernel.parameters) {
    call.answer_with(protocol::ParameterSlot{parameter.offset, parameter.size});
  }
}

void perform(Call& call, const protocol::FindVariable& request) {
  const Buffer& buffer =
      call.device.modules.find_variable(request.module, protocol::as_text(call.payload.rest())).buffer;
  call.answer_with(protocol::PointerDescription{buffer.address, buffer.size, 0, buffer.kind});
}

void perform(Call& call, const protocol::AllowDynamicShared& request) {
  Function& function = call.device.modules.function(request.kernel);
  const std::int64_t most =
      std::int64_t{call.device.profile.shared_bytes_per_block_opt_in} - function.kernel->static_shared_bytes;
  if (request.bytes < 0 || request.bytes > most) {
    fail(cudaErrorInvalidValue,
         fmt::format("{} bytes of dynamic shared memory; the most on this device is {}", request.bytes, most),
         "ask for no more than sharedMemPerBlockOptin, less the kernel's static shared memory");
  }
  function.most_dynamic_shared_bytes = static_cast<std::uint32_t>(request.bytes);
}

void perform(Call& call, const protocol::CountResidentBlocks& request) {
  call.value = resident_blocks(call.device.profile, call.device.modules.function(request.kernel), request.threads,
                               request.dynamic_shared_bytes);
}

void perform(Call& call, const protocol::Destroy& request) {
  Device& device = call.device;
  const SourceLine& at = call.origin.at;
  switch (request.kind) {
    case protocol::Destroy::stream:
      if (request.handle <= protocol::kPerThreadStream) {
        fail(cudaErrorInvalidResourceHandle, "a default stream cannot be destroyed",
             "destroy only the streams that cudaStreamCreate made");
      }
      device.captures.forget(device.streams.created().at(request.handle), at);
      return device.streams.created().destroy(request.handle, at);
    case protocol::Destroy::event:
      return device.events.destroy(request.handle, at);
    case protocol::Destroy::graph:
      return device.graphs.destroy(request.handle, at);
    case protocol::Destroy::graph_exec:
      device.graphs.execs().at(request.handle) = {};
      return device.graphs.execs().destroy(request.handle, at);
    case protocol::Destroy::graph_node:
      return device.graphs.destroy_node(request.handle, at);
    case protocol::Destroy::pool:
      if (request.handle == protocol::kDefaultPool) fail(cudaErrorInvalidValue, "the default pool cannot be destroyed");
      return device.buffers.pools().destroy(request.handle, at);
  }
  throw protocol::BadCommand("there is no such kind of thing to destroy");
}

}  // namespace cudalab::emulator
