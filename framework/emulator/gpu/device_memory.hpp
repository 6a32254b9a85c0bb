#pragma once

#include <cstdint>

#include "framework/emulator/process/buffers.hpp"
#include "framework/emulator/process/handles.hpp"

namespace cudalab::emulator {

/// Whether cudaMalloc, cudaMallocHost or cudaMallocManaged gives this kind of memory.
constexpr bool can_be_allocated(MemoryKind kind) {
  return kind == MemoryKind::device || kind == MemoryKind::pinned || kind == MemoryKind::managed;
}

/// One GPU's memory: its size, and its pools.
class DeviceMemory {
 public:
  DeviceMemory(Journal& journal, Buffers& buffers, std::uint64_t total_bytes)
      : journal_(journal), buffers_(buffers), total_bytes_(total_bytes), pools_(journal, ResourceKind::memory_pool) {}

  /// Fails the call when real hardware could not hold the buffer, and stops the run when it passes one of our limits.
  memory::Allocation& allocate(const Buffer& buffer, std::uint32_t flags = 0);
  memory::Allocation& allocate_in_pool(Buffer buffer, Handle pool);
  std::uint64_t free_bytes() const;

  Handles<protocol::PoolDescription>& pools() { return pools_; }
  protocol::PoolDescription& pool(Handle handle);

 private:
  void check_size(const Buffer& buffer) const;

  Journal& journal_;
  Buffers& buffers_;
  std::uint64_t total_bytes_;
  Handles<protocol::PoolDescription> pools_;
  protocol::PoolDescription default_pool_;
};

}  // namespace cudalab::emulator
