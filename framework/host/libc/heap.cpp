#include "framework/host/libc/heap.hpp"

#include <sched.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <memory_resource>
#include <mutex>
#include <string>

#include "framework/host/process.hpp"
#include "framework/memory/address_space.hpp"

// The C library's allocator, under the names that it keeps for programs that replace malloc.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_calloc(std::size_t count, std::size_t size);
extern "C" void* __libc_realloc(void* block, std::size_t size);
extern "C" void __libc_free(void* block);

namespace cudalab::host {

/// Its own memory and lock come from nothing that could call malloc again.
class HeapBlocks : private std::pmr::memory_resource {
 public:
  void add(std::uint64_t address, std::uint64_t size) {
    // The nodes of a large list or tree are no copy's buffer, and would only slow their program down.
    constexpr std::size_t kSmallBytes = 256, kManyBlocks = 4096;
    const std::lock_guard held(*this);
    if (size >= kSmallBytes || sizes_.size() < kManyBlocks) sizes_[address] = size;
  }

  void remove(std::uint64_t address) {
    const std::lock_guard held(*this);
    sizes_.erase(address);
  }

  std::optional<HeapOverrun> overrun(ByteRange range) {
    const std::lock_guard held(*this);
    const auto after = sizes_.upper_bound(range.begin);
    if (after == sizes_.begin()) return std::nullopt;
    const auto [address, size] = *std::prev(after);
    if (range.begin >= address + size || range.end <= address + size) return std::nullopt;
    return HeapOverrun{size, {range.begin - address, range.end - address}};
  }

  void lock() {
    while (locked_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  void* do_allocate(std::size_t size, std::size_t /*alignment*/) override { return __libc_malloc(size); }
  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override { __libc_free(block); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::atomic<bool> locked_ = false;
  std::pmr::map<std::uint64_t, std::uint64_t> sizes_{this};
};

namespace {

HeapBlocks* heap_blocks = nullptr;

void* tracked(void* block, std::size_t size) {
  if (heap_blocks != nullptr && block != nullptr) heap_blocks->add(reinterpret_cast<std::uintptr_t>(block), size);
  return block;
}

void untrack(void* block) {
  if (heap_blocks == nullptr || block == nullptr) return;
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  if (address - memory::kDeviceWindow.begin < memory::kDeviceWindow.size()) {
    stop(FindingKind::invalid_pointer, "`free` or `delete` is given a device pointer\nrelease it with cudaFree");
  }
  if (address - memory::kHostWindow.begin < memory::kHostWindow.size()) {
    stop(FindingKind::host_crash,
         "`free` or `delete` is given pinned or managed memory\n"
         "release pinned memory with cudaFreeHost, and managed memory with cudaFree");
  }
  heap_blocks->remove(address);
}

}  // namespace

void track_heap(bool enabled) { heap_blocks = enabled ? new HeapBlocks : nullptr; }

std::optional<HeapOverrun> heap_overrun(protocol::Bytes bytes) {
  if (heap_blocks == nullptr || bytes.empty()) return std::nullopt;
  const auto address = reinterpret_cast<std::uintptr_t>(bytes.data());
  return heap_blocks->overrun({address, address + bytes.size()});
}

void stop_for(const HeapOverrun& overrun, const char* verb) {
  stop(FindingKind::out_of_bounds,
       std::string("the copy ") + verb + " bytes " + std::to_string(overrun.offsets.begin) + ".." +
           std::to_string(overrun.offsets.end - 1) + " of a host allocation of " + std::to_string(overrun.block_size) +
           " bytes\nmalloc and copies both count bytes: check each for its sizeof, and the size of the last piece");
}

extern "C" {

void* malloc(std::size_t size) noexcept { return tracked(__libc_malloc(size), size); }

void* calloc(std::size_t count, std::size_t size) noexcept { return tracked(__libc_calloc(count, size), count * size); }

void* realloc(void* block, std::size_t size) noexcept {
  untrack(block);
  return tracked(__libc_realloc(block, size), size);
}

void free(void* block) noexcept {
  untrack(block);
  __libc_free(block);
}

}  // extern "C"

}  // namespace cudalab::host
