#include "framework/emulator/graphs/graph_memory.hpp"

#include <algorithm>

#include "framework/detectors/runtime/stream_problems.hpp"
#include "framework/emulator/process/failure.hpp"
#include "framework/support/rounding.hpp"

namespace cudalab::emulator {

memory::Allocation& GraphMemory::reserve(DeviceMemory& owner, Buffer buffer, protocol::GpuSet peers) {
  buffer.pooled = true;
  memory::Allocation& reservation = owner.allocate(std::move(buffer));
  if (peers != 0) buffers_.set_peers(reservation.id, peers);
  reservations_[reservation.buffer.address] = reservation.id;
  current_[reservation.id] = std::nullopt;
  return reservation;
}

std::optional<BufferId> GraphMemory::reservation_at(std::uint64_t address) const {
  const auto found = reservations_.find(address);
  return found == reservations_.end() ? std::nullopt : std::optional(found->second);
}

memory::Allocation* GraphMemory::left_allocated(BufferId reservation) {
  const std::optional<BufferId> latest = current_.at(reservation);
  if (!latest || free_issued_.contains(*latest)) return nullptr;
  memory::Allocation& allocation = buffers_.space().at(*latest);
  return allocation.buffer.released ? nullptr : &allocation;
}

BufferId GraphMemory::renew(BufferId reservation) {
  const memory::Allocation& storage = buffers_.space().at(reservation);
  const BufferId buffer = buffers_.space().map(storage.buffer, storage.data).id;
  current_[reservation] = buffer;
  if (const protocol::GpuSet peers = buffers_.peers_of(reservation)) buffers_.set_peers(buffer, peers);
  protocol::GraphMemoryDescription& usage = usage_[storage.buffer.gpu.value_or(0)];
  if (in_use_.insert(reservation).second) usage.used += storage.buffer.size;
  usage.most_used = std::max(usage.most_used, usage.used);
  usage.most_reserved = std::max(usage.most_reserved, usage.used);
  return buffer;
}

BufferId GraphMemory::take_for_free(BufferId reservation) {
  const memory::Allocation* allocation = left_allocated(reservation);
  if (!allocation) fail<problems::kGraphFreesNothing>(cudaErrorInvalidValue);
  free_issued_.insert(allocation->id);
  return allocation->id;
}

void GraphMemory::note_free(const memory::Allocation& allocation) {
  if (reservations_.contains(allocation.buffer.address)) free_issued_.insert(allocation.id);
}

protocol::GraphMemoryDescription GraphMemory::describe(GpuId gpu, protocol::DescribeGraphMemory::Change change) {
  using Request = protocol::DescribeGraphMemory;
  protocol::GraphMemoryDescription& usage = usage_[gpu];
  if (change == Request::trim) {
    std::erase_if(in_use_, [&](BufferId reservation) {
      const Buffer& buffer = buffers_.space().at(reservation).buffer;
      if (buffer.gpu.value_or(0) != gpu || left_allocated(reservation)) return false;
      usage.used -= buffer.size;
      return true;
    });
  }
  if (change == Request::forget_most_used) usage.most_used = usage.used;
  if (change == Request::forget_most_reserved) usage.most_reserved = usage.used;
  const auto in_steps = [](std::uint64_t bytes) {
    constexpr std::uint64_t kStep = 32 << 20;  // As an H100 gives memory to graphs.
    return rounded_up(bytes, kStep);
  };
  return {in_steps(usage.used), in_steps(usage.most_used), in_steps(usage.most_reserved)};
}

void GraphMemory::finish(Trace& trace) const {
  for (const auto& entry : current_) trace.buffers[entry.first].released = true;
}

}  // namespace cudalab::emulator
