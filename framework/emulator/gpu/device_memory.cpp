#include "framework/emulator/gpu/device_memory.hpp"

#include <algorithm>

#include "framework/detectors/runtime/memory_problems.hpp"
#include "framework/emulator/process/failure.hpp"

namespace cudalab::emulator {

void DeviceMemory::check_size(const Buffer& buffer) const {
  if (seen_by_both(buffer.kind)) {
    if (buffer.size <= std::max(total_bytes_, memory::kHostWindow.size())) return;
    fail<problems::kHostAllocationTooLarge>(cudaErrorMemoryAllocation, buffer.size);
  }
  const std::uint64_t left = total_bytes_ - std::min(total_bytes_, buffers_.space().bytes_in_use());
  if (buffer.size > left) fail<problems::kDeviceMemoryFull>(cudaErrorMemoryAllocation, buffer.size, left);
}

memory::Allocation& DeviceMemory::allocate(const Buffer& buffer, std::uint32_t flags) {
  check_size(buffer);
  return buffers_.allocate(buffer, flags, nullptr);
}

memory::Allocation& DeviceMemory::allocate_in_pool(Buffer buffer, Handle handle) {
  protocol::PoolDescription& chosen = pool(handle);
  buffer.pooled = true;
  check_size(buffer);
  return buffers_.allocate(buffer, 0, &chosen);
}

std::uint64_t DeviceMemory::free_bytes() const {
  const std::uint64_t capacity = std::min(total_bytes_, journal_.limits().device_memory_bytes);
  return capacity - std::min(capacity, buffers_.space().bytes_in_use());
}

protocol::PoolDescription& DeviceMemory::pool(Handle handle) {
  return handle == protocol::kDefaultPool ? default_pool_ : pools_.at(handle);
}

}  // namespace cudalab::emulator
