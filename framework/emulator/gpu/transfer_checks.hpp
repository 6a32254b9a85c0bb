#pragma once

#include <string_view>

#include "framework/emulator/process/buffers.hpp"

/// What hardware refuses in a copy or a memset. Each function fails the call for that.
namespace cudalab::emulator {

/// The source or the destination of a transfer. Pageable memory has no allocation.
struct TransferSide {
  memory::Allocation* allocation = nullptr;
  std::uint64_t offset = 0;

  MemoryKind kind() const { return allocation ? allocation->buffer.kind : MemoryKind::pageable; }
};

/// `role` is "source" or "destination".
TransferSide find_side(Buffers& buffers, const protocol::Region& region, const protocol::Extent& extent,
                       std::string_view role);
CopyRecord check_copy(Buffers& buffers, const protocol::Copy& copy);
/// Gives the kind of the destination.
MemoryKind check_fill(Buffers& buffers, const protocol::Fill& fill);

constexpr bool is_device_only(MemoryKind kind) { return !on_host(kind) && kind != MemoryKind::managed; }

}  // namespace cudalab::emulator
