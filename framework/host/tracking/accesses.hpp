#pragma once

#include <atomic>
#include <cstdint>

#include "framework/host/tracking/host_thread.hpp"
#include "framework/memory/address_space.hpp"

namespace cudalab::host {

/// From the first registered byte to the last.
inline constinit std::atomic<std::uint64_t> registered_begin = 0, registered_end = 0;

/// False for nearly all memory that kernels cannot see.
inline bool may_be_watched(std::uint64_t address, std::uint64_t size) {
  return address - memory::kHostWindow.begin < memory::kHostWindow.size() ||
         (address < registered_end.load(std::memory_order_relaxed) &&
          address + size > registered_begin.load(std::memory_order_relaxed));
}

/// Adds the watched part of the range to the footprint of the plugin's instruction before `return_address`, which
/// is found by unwinding when it is 0.
void record_access(std::uint64_t address, std::uint64_t size, AccessMode mode, std::uint64_t return_address);

inline void on_access(const volatile void* pointer, std::uint64_t size, AccessMode mode, const void* return_address) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  ++thread_local_state.work;
  if (may_be_watched(address, size)) {
    record_access(address, size, mode, reinterpret_cast<std::uintptr_t>(return_address));
  }
}

/// The same for a stretch of memory, which a library may touch on the program's behalf.
void on_bulk_access(const void* pointer, std::uint64_t size, AccessMode mode, const void* return_address);

}  // namespace cudalab::host
