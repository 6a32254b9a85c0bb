#pragma once

#include <map>
#include <optional>

#include "framework/emulator/gpu/buffers.hpp"

namespace cudalab::emulator {

/// Memory that a graph's nodes allocate and free. Its address is fixed when the node is made, by a reservation that no
/// operation ever allocates; each launch then makes a new buffer over the reservation's storage.
class GraphMemory {
 public:
  explicit GraphMemory(Buffers& buffers) : buffers_(buffers) {}

  memory::Allocation& reserve(Buffer buffer);
  std::optional<BufferId> reservation_at(std::uint64_t address) const;
  bool is_reservation(BufferId buffer) const { return current_.contains(buffer); }

  /// Makes the buffer of a launch. The last launch's, if it is still there, is freed or else leaks.
  BufferId renew(BufferId reservation, bool free_previous, const SourceLine& at);
  /// The latest such buffer. Fails the call when there is none to free.
  BufferId current(BufferId reservation);

  /// Keeps the reservations from counting as leaks.
  void finish(Trace& trace) const;

 private:
  memory::Allocation* live_buffer(BufferId reservation);

  Buffers& buffers_;
  std::map<std::uint64_t, BufferId> reservations_;
  std::map<BufferId, std::optional<BufferId>> current_;
};

}  // namespace cudalab::emulator
