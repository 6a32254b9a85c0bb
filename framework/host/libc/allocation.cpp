// malloc and the functions like it, in terms of memory/heap.hpp.

#include <malloc.h>

#include <bit>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "framework/host/libc/interposing.hpp"
#include "framework/host/memory/heap.hpp"

namespace cudalab::host {

constexpr std::size_t kMallocAlignment = alignof(std::max_align_t);

extern "C" {

void* malloc(std::size_t size) noexcept {
  return allocate_block(size, kMallocAlignment, Contents::any, CUDALAB_CALLER);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) bytes = ~std::size_t{0};
  return allocate_block(bytes, kMallocAlignment, Contents::zeros, CUDALAB_CALLER);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate_block(size, alignment, Contents::any, CUDALAB_CALLER);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate_block(size, alignment, Contents::any, CUDALAB_CALLER);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = allocate_block(size, alignment, Contents::any, CUDALAB_CALLER);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

void* realloc(void* block, std::size_t size) noexcept { return reallocate_block(block, size, CUDALAB_CALLER); }

void free(void* block) noexcept { free_block(block, CUDALAB_CALLER); }

std::size_t malloc_usable_size(void* block) noexcept {
  if (!is_guarded_block(block)) return CUDALAB_ORIGINAL(malloc_usable_size)(block);
  return heap_block_near(reinterpret_cast<std::uintptr_t>(block) - 1).range.size();
}

}  // extern "C"

}  // namespace cudalab::host

// The C++ library's own version calls malloc, which would hide the program's line. Its operator delete jumps straight
// to free, and its operator new[] to this function, so those need no replacement.
[[gnu::noinline]] void* operator new(std::size_t size) {  // NOLINT(misc-new-delete-overloads,cert-dcl54-cpp)
  using namespace cudalab::host;
  while (true) {
    if (void* block = allocate_block(size, kMallocAlignment, Contents::any, CUDALAB_CALLER)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}
