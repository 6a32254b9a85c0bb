#include "framework/host/memory/heap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "framework/host/connection/client.hpp"
#include "framework/host/memory/checks.hpp"
#include "framework/host/memory/graph_buffers.hpp"
#include "framework/host/memory/unwritten.hpp"
#include "framework/host/process.hpp"
#include "framework/host/tracking/accesses.hpp"
#include "framework/host/tracking/call_stack.hpp"
#include "framework/memory/address_space.hpp"

// The C library's allocator, under the names that it keeps for programs that replace malloc.
extern "C" void* __libc_calloc(std::size_t count, std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);
extern "C" void* __libc_realloc(void* block, std::size_t size);
extern "C" void __libc_free(void* block);

namespace cudalab::host {
namespace {

struct alignas(16) BlockHeader {
  std::uint64_t size = 0;
  void* start = nullptr;  ///< What the C library gave.
  protocol::CallSiteId allocated_at = 0, freed_at = 0;
  std::uint32_t is_freed = 0;
  std::uint32_t check = 0;  ///< Shows that a library has written over the header.

  std::uint32_t expected_check() const { return (size ^ reinterpret_cast<std::uintptr_t>(start)) * 0x9e3779b1U + 1; }
  ByteRange range() const {
    const auto begin = reinterpret_cast<std::uintptr_t>(this + 1);
    return {begin, begin + size};
  }
};

std::uint64_t redzone_after(std::uint64_t size) { return std::clamp<std::uint64_t>(size / 8, 32, 4096); }

BlockHeader& header_of(void* block) { return static_cast<BlockHeader*>(block)[-1]; }

constinit std::atomic<bool> guarding = false;

void give_back(BlockHeader& header) {
  const ByteRange range = header.range();
  shadow.set({range.begin - sizeof header, range.end + redzone_after(range.size())}, ByteState::plain);
  __libc_free(header.start);
}

class Quarantine {
 public:
  void add(BlockHeader& header) {
    constexpr std::uint64_t kMostBytes = 32 << 20;
    // The C library unmaps a larger block, and then the operating system catches a later use.
    if (header.size > kMostBytes / 2) return give_back(header);
    shadow.set(header.range(), ByteState::freed);
    const std::lock_guard held(mutex_);
    for (bytes_ += header.size; bytes_ > kMostBytes || added_ - removed_ == blocks_.size(); ++removed_) {
      BlockHeader& oldest = *blocks_[removed_ % blocks_.size()];
      bytes_ -= oldest.size;
      give_back(oldest);
    }
    blocks_[added_++ % blocks_.size()] = &header;
  }

 private:
  std::mutex mutex_;
  std::array<BlockHeader*, 1 << 14> blocks_{};  ///< A ring.
  std::uint64_t added_ = 0, removed_ = 0, bytes_ = 0;
};

constinit Quarantine quarantine;

/// Ends the run unless `block` may be freed.
void check_freeable(void* block) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  if (address - memory::kDeviceWindow.begin < memory::kDeviceWindow.size()) {
    stop(FindingKind::invalid_pointer, "`free` or `delete` is given a device pointer\nrelease it with cudaFree");
  }
  if (address - memory::kHostWindow.begin < memory::kHostWindow.size()) {
    stop(FindingKind::host_crash,
         "`free` or `delete` is given pinned or managed memory\n"
         "release pinned memory with cudaFreeHost, and managed memory with cudaFree");
  }
  if (!is_guarded_block(block)) return;
  const BlockHeader& header = header_of(block);
  if (header.check != header.expected_check()) {
    stop(FindingKind::host_crash,
         "the heap is damaged just before the block that is freed here\n"
         "look for a library call, such as scanf or sprintf, that writes past the end of a host array");
  }
  if (header.is_freed == 0) return;
  const RuntimeScope scope;
  report({.kind = FindingKind::host_crash,
          .message = "the same block of the host's heap is freed twice",
          .note = "freed again here",
          .help = "free each block once. If a class owns the block, check that its objects are not copied",
          .allocated_at = header.allocated_at,
          .freed_at = header.freed_at},
         current_call_site(), Then::end_run);
}

}  // namespace

void start_guarding_heap() {
  // Our memset looks up the C library's on its first call, and that can allocate. It must not happen inside malloc.
  char byte = 0;
  const ByteRange range{reinterpret_cast<std::uintptr_t>(&byte), reinterpret_cast<std::uintptr_t>(&byte + 1)};
  shadow.set(range, ByteState::freed);
  shadow.set(range, ByteState::plain);
  guarding = true;
}

void stop_guarding_heap() { guarding = false; }

bool is_guarded_block(const void* block) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  return shadow.at(address - 1) == ByteState::before_block && shadow.at(address) != ByteState::before_block;
}

void* allocate_block(std::size_t size, std::size_t alignment, Contents contents, const void* caller) {
  constexpr std::size_t kLargest = std::size_t{1} << 47;
  const auto allocate = [&](std::size_t bytes) {
    return contents == Contents::zeros ? __libc_calloc(1, bytes) : __libc_memalign(alignment, bytes);
  };
  if (!guarding || thread_local_state.in_runtime || size > kLargest || alignment > kLargest) return allocate(size);
  const std::size_t front = std::bit_ceil(std::max(sizeof(BlockHeader), alignment));
  void* start = allocate(front + size + redzone_after(size));
  if (start == nullptr) return nullptr;
  void* block = static_cast<std::byte*>(start) + front;
  BlockHeader& header = header_of(block) = {.size = size, .start = start, .allocated_at = direct_call_site(caller)};
  header.check = header.expected_check();
  const ByteRange range = header.range();
  shadow.set({range.begin - sizeof header, range.begin}, ByteState::before_block);
  shadow.set({range.end, range.end + redzone_after(size)}, ByteState::after_block);
  if (is_guarded_block(block)) return block;
  give_back(header);  // There was no memory for the shadow.
  errno = ENOMEM;
  return nullptr;
}

void* reallocate_block(void* block, std::size_t size, const void* caller) {
  if (block == nullptr) return allocate_block(size, alignof(std::max_align_t), Contents::any, caller);
  if (guarding) check_freeable(block);
  if (!is_guarded_block(block)) return __libc_realloc(block, size);
  void* moved = size == 0 ? nullptr : allocate_block(size, alignof(std::max_align_t), Contents::any, caller);
  if (moved != nullptr) {
    const std::size_t kept = std::min<std::size_t>(size, header_of(block).size);
    std::memcpy(moved, block, kept);
    if (is_guarded_block(moved)) copy_unwritten(moved, block, kept);
  }
  if (moved != nullptr || size == 0) free_block(block, caller);
  return moved;
}

void free_block(void* block, const void* caller) {
  if (block == nullptr) return;
  if (guarding) check_freeable(block);
  if (!is_guarded_block(block)) return __libc_free(block);
  BlockHeader& header = header_of(block);
  if (!guarding) return give_back(header);
  const ByteRange range = header.range();
  // To a copy that is still using registered memory, freeing it is the same as overwriting it.
  if (may_be_watched(range.begin, range.size())) record_access(range, {.mode = AccessMode::write}, 0);
  header.is_freed = 1;
  header.freed_at = direct_call_site(caller);
  note_freed_graph_buffers(heap_block_near(range.begin - 1));
  quarantine.add(header);
}

HeapBlock heap_block_near(std::uint64_t address) {
  std::uint64_t begin = shadow.find_backwards(address, ByteState::before_block);
  while (shadow.at(begin) == ByteState::before_block) ++begin;
  const BlockHeader& header = header_of(reinterpret_cast<void*>(begin));
  if (header.check != header.expected_check()) return {.range = {begin, begin}};
  return {header.range(), header.is_freed != 0, header.allocated_at, header.freed_at};
}

}  // namespace cudalab::host
