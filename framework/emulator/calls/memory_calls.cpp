#include <fmt/format.h>

#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

Buffer new_buffer(const Call& call, MemoryKind kind, std::uint64_t size) {
  return {.kind = kind,
          .size = size,
          .name = call.device.sites.variable_at(call.origin),
          .made_at = call.origin.at,
          .in_toolkit = call.origin.in_toolkit};
}

OpId record_on_host(Call& call, const Work& work) {
  Operation operation = call.operation();
  describe_work(work, operation);
  return call.record(std::move(operation));
}

void record_allocation(Call& call, memory::Allocation& allocation) {
  allocation.buffer.allocated_by = record_on_host(call, AllocateWork{allocation.id});
  call.value = allocation.buffer.address;
}

void release_on_host(Call& call, memory::Allocation& allocation) {
  record_on_host(call, ReleaseWork{allocation.id});
  call.answer_with(call.device.buffers.release(allocation, call.origin.at));
}

[[noreturn]] void fail_to_free(const Buffer& buffer, std::string reason, std::string help) {
  Finding finding{.message = std::move(reason), .help = std::move(help)};
  add_history(finding, buffer);
  throw CallFailure(cudaErrorInvalidValue, std::move(finding));
}

/// The allocation that freeing `address` would release.
memory::Allocation& to_free(Call& call, std::uint64_t address, bool pinned) {
  memory::Allocation* allocation = call.device.buffers.space().find(address);
  if (!allocation || allocation->buffer.kind == MemoryKind::registered) {
    fail(cudaErrorInvalidValue, "the pointer did not come from one of CUDA's allocators",
         "release memory the way that it was made: malloc with free, new with delete, cudaMalloc with cudaFree");
  }
  const Buffer& buffer = allocation->buffer;
  if (buffer.released) {
    fail_to_free(buffer, fmt::format("{} has already been freed", describe(buffer)),
                 "free it once; an object that frees in its destructor must not be copied");
  }
  if (buffer.provided) {
    fail_to_free(buffer, fmt::format("{} belongs to the caller", describe(buffer)), "free only what you allocated");
  }
  const bool allocated = buffer.kind != MemoryKind::heap && !call.device.modules.owns(allocation->id) &&
                         !call.device.graph_memory.is_reservation(allocation->id);
  if (!allocated || buffer.kind == MemoryKind::variable) {
    fail_to_free(buffer, fmt::format("{} was not allocated by the host", describe(buffer)),
                 "a variable needs no freeing, and what a kernel allocates a kernel must free");
  }
  if (pinned != (buffer.kind == MemoryKind::pinned)) {
    fail_to_free(buffer, fmt::format("it cannot free {}", describe(buffer)),
                 pinned ? "use cudaFree" : "use cudaFreeHost");
  }
  if (address != buffer.address) {
    fail_to_free(buffer, fmt::format("the pointer is {} bytes into {}", address - buffer.address, describe(buffer)),
                 "free the pointer that the allocation gave, unchanged");
  }
  return *allocation;
}

memory::Allocation& to_unregister(Call& call, std::uint64_t address) {
  memory::Allocation* allocation = call.device.buffers.live(address);
  if (!allocation) fail(cudaErrorHostMemoryNotRegistered, "the memory is not registered", "unregister each range once");
  if (allocation->buffer.kind != MemoryKind::registered || allocation->buffer.address != address) {
    fail(cudaErrorInvalidValue, "the pointer is not one that cudaHostRegister was given");
  }
  return *allocation;
}

}  // namespace

void perform(Call& call, const protocol::CountFreeMemory& /*request*/) {
  call.value = call.device.buffers.free_bytes();
}

void perform(Call& call, const protocol::Allocate& request) {
  protocol::require(request.kind <= MemoryKind::managed, "there is no such memory to allocate");
  call.device.captures.forbid_unsafe(call.thread);
  if (request.size == 0) return;
  memory::Allocation& allocation =
      call.device.buffers.allocate(new_buffer(call, request.kind, request.size), request.flags);
  record_allocation(call, allocation);
}

void perform(Call& call, const protocol::AllocateInStream& request) {
  Device& device = call.device;
  Stream& stream = call.stream(request.stream);
  if (request.size == 0) return;
  Buffer buffer = new_buffer(call, MemoryKind::device, request.size);
  const bool captured = device.captures.capturing(stream);
  if (!captured) device.captures.forbid_unsafe(call.thread);
  const memory::Allocation& allocation = captured ? device.graph_memory.reserve(std::move(buffer))
                                                  : device.buffers.allocate_in_pool(std::move(buffer), request.pool);
  if (captured) {
    device.captures.add(stream, {AllocateWork{allocation.id}, call.origin});
  } else {
    call.enqueue(stream, AllocateWork{allocation.id});
  }
  call.value = allocation.buffer.address;
}

void perform(Call& call, const protocol::Free& request) {
  call.device.captures.forbid_unsafe(call.thread);
  if (request.address == 0) return;
  const bool pooled = to_free(call, request.address, request.pinned != 0).buffer.pooled;
  // Another thread may free it during the wait, so it is looked up again.
  const auto release = [request](Call& waited) {
    release_on_host(waited, to_free(waited, request.address, request.pinned != 0));
  };
  if (pooled) {
    release(call);
  } else {
    call.wait_for_device(WaitKind::free, release);
  }
}

void perform(Call& call, const protocol::FreeInStream& request) {
  Stream& stream = call.stream(request.stream);
  if (request.address == 0) return;
  if (!call.device.captures.capturing(stream)) {
    call.enqueue(stream, ReleaseWork{to_free(call, request.address, false).id});
    return;
  }
  const std::optional<BufferId> reservation = call.device.graph_memory.reservation_at(request.address);
  if (!reservation) {
    fail(cudaErrorInvalidValue, "a capture can free only memory that a capture allocated", "free it after the capture");
  }
  call.device.captures.add(stream, {ReleaseWork{*reservation}, call.origin});
}

void perform(Call& call, const protocol::Register& request) {
  call.device.captures.forbid_unsafe(call.thread);
  Buffer buffer = new_buffer(call, MemoryKind::registered, request.size);
  buffer.address = request.address;
  record_allocation(call, call.device.buffers.register_host(std::move(buffer), request.flags));
}

void perform(Call& call, const protocol::Unregister& request) {
  call.device.captures.forbid_unsafe(call.thread);
  to_unregister(call, request.address);
  call.wait_for_device(WaitKind::free,
                       [request](Call& waited) { release_on_host(waited, to_unregister(waited, request.address)); });
}

void perform(Call& call, const protocol::DescribePointer& request) {
  protocol::PointerDescription description;
  if (const memory::Allocation* allocation = call.device.buffers.live(request.address)) {
    const Buffer& buffer = allocation->buffer;
    description = {buffer.address, buffer.size, call.device.buffers.flags_of(*allocation), buffer.kind};
  }
  call.answer_with(description);
}

void perform(Call& call, const protocol::AdviseManaged& request) {
  if (request.stream != 0) call.device.streams.mark_used(call.stream(request.stream));
  const memory::Allocation* allocation = call.device.buffers.live(request.address);
  if (!allocation || allocation->buffer.kind != MemoryKind::managed) {
    fail(cudaErrorInvalidValue, "the pointer is not to managed memory", "allocate it with cudaMallocManaged");
  }
  const Buffer& buffer = allocation->buffer;
  if (request.size > buffer.size - (request.address - buffer.address)) {
    fail(cudaErrorInvalidValue, fmt::format("{} bytes run past the end of {}", request.size, describe(buffer)));
  }
}

void perform(Call& call, const protocol::CreatePool& /*request*/) {
  call.value = call.device.buffers.pools().create(call.origin);
}

void perform(Call& call, const protocol::DescribePool& request) {
  protocol::PoolDescription& pool = call.device.buffers.pool(request.pool);
  if (request.forget_most != 0) pool.most_used = pool.used;
  call.answer_with(pool);
}

}  // namespace cudalab::emulator
