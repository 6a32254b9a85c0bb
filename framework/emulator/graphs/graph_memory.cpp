#include "framework/emulator/graphs/graph_memory.hpp"

#include "framework/detectors/runtime/stream_problems.hpp"
#include "framework/emulator/process/failure.hpp"

namespace cudalab::emulator {

memory::Allocation& GraphMemory::reserve(Buffer buffer) {
  buffer.pooled = true;
  memory::Allocation& reservation = memory_.allocate(buffer);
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

void GraphMemory::finish(Trace& trace) const {
  for (const auto& entry : current_) trace.buffers[entry.first].released = true;
}

}  // namespace cudalab::emulator
