#include "framework/emulator/graphs/graph_memory.hpp"

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {

memory::Allocation& GraphMemory::reserve(Buffer buffer) {
  buffer.pooled = true;
  memory::Allocation& reservation = buffers_.allocate(buffer);
  reservations_[reservation.buffer.address] = reservation.id;
  current_[reservation.id] = std::nullopt;
  return reservation;
}

std::optional<BufferId> GraphMemory::reservation_at(std::uint64_t address) const {
  const auto found = reservations_.find(address);
  return found == reservations_.end() ? std::nullopt : std::optional(found->second);
}

memory::Allocation* GraphMemory::live_buffer(BufferId reservation) {
  const std::optional<BufferId> latest = current_.at(reservation);
  memory::Allocation* allocation = latest ? &buffers_.space().at(*latest) : nullptr;
  return allocation && !allocation->buffer.released ? allocation : nullptr;
}

BufferId GraphMemory::renew(BufferId reservation, bool free_previous, const SourceLine& at) {
  if (memory::Allocation* previous = live_buffer(reservation); previous && free_previous) {
    buffers_.release(*previous, at);
  }
  const memory::Allocation& storage = buffers_.space().at(reservation);
  return *(current_[reservation] = buffers_.space().map(storage.buffer, storage.data).id);
}

BufferId GraphMemory::current(BufferId reservation) {
  const memory::Allocation* allocation = live_buffer(reservation);
  if (!allocation) fail(cudaErrorInvalidValue, "the graph frees memory that no launch has left allocated");
  return allocation->id;
}

void GraphMemory::finish(Trace& trace) const {
  for (const auto& entry : current_) trace.buffers[entry.first].released = true;
}

}  // namespace cudalab::emulator
