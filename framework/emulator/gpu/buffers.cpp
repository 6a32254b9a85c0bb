#include "framework/emulator/gpu/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {

Buffers::Buffers(Journal& journal, const Limits& limits, std::uint64_t card_bytes, int shared_descriptor)
    : journal_(journal),
      limits_(limits),
      card_bytes_(card_bytes),
      shared_descriptor_(shared_descriptor),
      space_(limits.device_memory_bytes),
      window_(shared_descriptor),
      pools_(journal, ResourceKind::memory_pool) {}

memory::Allocation* Buffers::live(std::uint64_t address) {
  memory::Allocation* allocation = space_.find(address);
  return allocation && !allocation->buffer.released ? allocation : nullptr;
}

void Buffers::check_size(const Buffer& buffer) const {
  const bool on_card = !seen_by_both(buffer.kind);
  const std::uint64_t left = card_bytes_ - std::min(card_bytes_, space_.bytes_in_use());
  if (buffer.size <= (on_card ? left : std::max(card_bytes_, memory::kHostWindow.size()))) return;
  fail(cudaErrorMemoryAllocation,
       on_card ? fmt::format("it asks for {} bytes, and the device has {} free", buffer.size, left)
               : fmt::format("it asks for {} bytes, far more than there is", buffer.size),
       "check the size: a negative or uninitialised count becomes a huge one");
}

void Buffers::stop_at_limit(const Buffer& buffer) {
  const bool host = seen_by_both(buffer.kind);
  journal_.stop({.kind = FindingKind::limit,
                 .message = fmt::format("{} more bytes would pass the limit of {} MiB of {} memory (`{}`)", buffer.size,
                                        (host ? limits_.host_memory_bytes : limits_.device_memory_bytes) >> 20,
                                        host ? "pinned and managed" : "device",
                                        host ? "host_memory_bytes" : "device_memory_bytes"),
                 .locations = located(buffer.made_at, "allocated here"),
                 .notes = {fmt::format("{} bytes are already in use", host ? host_bytes_ : space_.bytes_in_use())},
                 .help = "free or reuse the buffers that are no longer needed, or use a smaller problem"});
}

memory::Allocation* Buffers::place(Buffer buffer) {
  if (!seen_by_both(buffer.kind)) return space_.allocate(std::move(buffer));
  if (buffer.size > limits_.host_memory_bytes - host_bytes_) return nullptr;
  const auto address = window_.take(buffer.size);
  if (!address) return nullptr;
  buffer.address = *address;
  host_bytes_ += buffer.size;
  return &space_.map(std::move(buffer), window_.at(*address));
}

memory::Allocation& Buffers::allocate(const Buffer& buffer, std::uint32_t flags) {
  check_size(buffer);
  journal_.check_count(space_.buffer_count(), "allocations", buffer.made_at);
  memory::Allocation* allocation = place(buffer);
  if (!allocation) stop_at_limit(buffer);
  if (flags != 0) details_[allocation->id].flags = flags;
  return *allocation;
}

memory::Allocation& Buffers::allocate_in_pool(Buffer buffer, Handle handle) {
  protocol::PoolDescription& chosen = pool(handle);
  buffer.pooled = true;
  memory::Allocation& allocation = allocate(buffer);
  details_[allocation.id].pool = &chosen;
  chosen.used += allocation.buffer.size;
  chosen.most_used = std::max(chosen.most_used, chosen.used);
  return allocation;
}

memory::Allocation& Buffers::register_host(Buffer buffer, std::uint32_t flags) {
  const std::uint64_t address = buffer.address;
  if (address == 0 || buffer.size == 0) fail(cudaErrorInvalidValue, "the pointer is null or the size is 0");
  if (address > protocol::kSharedFileBytes || buffer.size > protocol::kSharedFileBytes - address) {
    fail(cudaErrorInvalidValue, "the range is not the program's memory");
  }
  const ByteRange range{address, address + buffer.size};
  if (range.begin < memory::kHostWindow.end && range.end > memory::kDeviceWindow.begin) {
    fail(cudaErrorInvalidValue, "the memory comes from CUDA's own allocators",
         "only memory from malloc, new and the like needs registering");
  }
  const auto next = registered_by_end_.upper_bound(range.begin);
  if (next != registered_by_end_.end() && next->second->address < range.end) {
    Finding finding{.message = "part of the range is registered already", .help = "register each range once"};
    add_location(finding, next->second->made_at, "registered here");
    throw CallFailure(cudaErrorHostMemoryAlreadyRegistered, std::move(finding));
  }
  constexpr std::size_t kMostMappings = 30'000;
  if (buffer.size > limits_.host_memory_bytes - host_bytes_ || registered_pages_.size() >= kMostMappings) {
    stop_at_limit(buffer);
  }
  const auto id = static_cast<BufferId>(space_.buffer_count());
  const SharedPages& pages = registered_pages_.try_emplace(id, shared_descriptor_, range).first->second;
  host_bytes_ += buffer.size;
  memory::Allocation& allocation = space_.map(std::move(buffer), pages.at(address));
  registered_by_end_[range.end] = &allocation.buffer;
  details_[id].flags = flags;
  return allocation;
}

ByteRange Buffers::release(memory::Allocation& allocation, const SourceLine& at) {
  Buffer& buffer = allocation.buffer;
  buffer.released = true;
  buffer.released_at = at;
  if (const auto details = details_.extract(allocation.id); details && details.mapped().pool) {
    details.mapped().pool->used -= buffer.size;
  }
  if (keep_storage_) {
    kept_.push_back(&allocation);
  } else {
    drop_storage(allocation);
  }
  if (!seen_by_both(buffer.kind)) return {};
  host_bytes_ -= buffer.size;
  if (buffer.kind != MemoryKind::registered) return window_.give_back(buffer.address);
  registered_by_end_.erase(buffer.address + buffer.size);
  return {};
}

void Buffers::drop_storage(memory::Allocation& allocation) {
  space_.release(allocation);
  registered_pages_.erase(allocation.id);
}

void Buffers::keep_storage(bool keep) {
  keep_storage_ = keep;
  if (keep) return;
  for (memory::Allocation* allocation : kept_) drop_storage(*allocation);
  kept_.clear();
}

std::uint32_t Buffers::flags_of(const memory::Allocation& allocation) const {
  const auto found = details_.find(allocation.id);
  return found == details_.end() ? 0 : found->second.flags;
}

std::uint64_t Buffers::free_bytes() const {
  const std::uint64_t capacity = std::min(card_bytes_, limits_.device_memory_bytes);
  return capacity - std::min(capacity, space_.bytes_in_use());
}

protocol::PoolDescription& Buffers::pool(Handle handle) {
  return handle == protocol::kDefaultPool ? default_pool_ : pools_.at(handle);
}

void add_history(Finding& finding, const Buffer& buffer) {
  if (buffer.released) add_location(finding, buffer.released_at, "freed here");
  add_location(finding, buffer.made_at, "allocated here");
}

}  // namespace cudalab::emulator
