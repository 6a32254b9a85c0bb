#pragma once

#include <cstddef>
#include <cstdint>

#include "framework/protocol/frame.hpp"
#include "framework/trace/byte_set.hpp"

/// The program's heap: the C library's allocator, with redzones and a quarantine as in AddressSanitizer.
///
///     [padding for alignment][header][the program's bytes][redzone]
///                             before_block                  after_block
///
/// The shadow states show accesses just outside a block. A freed block is not reused at once. It waits in a first-in,
/// first-out quarantine with the state `freed`, which shows a use after free.
///
/// A pointer is to such a guarded block exactly when the byte before it has the state before_block. The runtime's own
/// blocks, and those from before the program was loaded, are the C library's plain ones.
namespace cudalab::host {

void start_guarding_heap();
/// For a forked child. Blocks that are already guarded can still be freed.
void stop_guarding_heap();

enum class Contents : std::uint8_t { any, zeros };

/// `caller` is the return address of malloc or of the similar function that was called.
void* allocate_block(std::size_t size, std::size_t alignment, Contents contents, const void* caller);
void* reallocate_block(void* block, std::size_t size, const void* caller);
void free_block(void* block, const void* caller);

bool is_guarded_block(const void* block);

struct HeapBlock {
  ByteRange range;
  bool is_freed = false;
  protocol::CallSiteId allocated_at = 0, freed_at = 0;
};

/// The block for an address whose state is before_block, after_block or freed.
HeapBlock heap_block_near(std::uint64_t address);

}  // namespace cudalab::host
