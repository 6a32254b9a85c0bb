#include "framework/memory/address_space.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::memory {
namespace {

constexpr std::uint64_t kAllocationAlignment = 512;

/// The unused addresses on each side of a buffer. An index that is twice too large lands here, not in another buffer.
std::uint64_t gap_around(const Buffer& buffer) {
  const std::uint64_t least = buffer.kind == MemoryKind::heap ? 4 << 10 : 256 << 10;
  return std::clamp<std::uint64_t>(2 * buffer.size, least, 256 << 20);
}

std::uint64_t end_of(const Allocation& allocation) { return allocation.buffer.address + allocation.buffer.size; }

}  // namespace

std::optional<std::uint64_t> AddressSpace::free_address(std::uint64_t from, std::uint64_t size,
                                                        std::uint64_t gap) const {
  const auto after = [&](std::uint64_t address) {
    return (address + gap + kAllocationAlignment) & -kAllocationAlignment;
  };
  std::uint64_t address = after(from);
  auto next = by_address_.lower_bound(from);
  if (next != by_address_.begin()) --next;
  for (; next != by_address_.end() && next->first < address + size + gap; ++next) {
    if (!next->second->buffer.released) address = std::max(address, after(end_of(*next->second)));
  }
  if (address + size + gap > kDeviceWindow.end) return std::nullopt;
  return address;
}

Allocation* AddressSpace::allocate(Buffer buffer) {
  if (buffer.size > capacity_ - in_use_ || buffer.size > kDeviceWindow.size()) return nullptr;
  const std::uint64_t gap = gap_around(buffer);
  auto address = free_address(cursor_, buffer.size, gap);
  if (!address) address = free_address(kDeviceWindow.begin, buffer.size, gap);
  if (!address) address = free_address(kDeviceWindow.begin, buffer.size, 0);
  if (!address) return nullptr;

  Allocation allocation;
  allocation.buffer = std::move(buffer);
  allocation.buffer.address = *address;
  if (!allocation.acquire_storage()) return nullptr;
  in_use_ += allocation.buffer.size;
  cursor_ = end_of(allocation) + gap;
  return &adopt(std::move(allocation));
}

Allocation& AddressSpace::map(Buffer buffer, std::byte* data) {
  Allocation allocation;
  allocation.buffer = std::move(buffer);
  allocation.data = data;
  return adopt(std::move(allocation));
}

Allocation& AddressSpace::adopt(Allocation allocation) {
  allocation.id = static_cast<BufferId>(allocations_.size());
  Allocation& adopted = allocations_.emplace_back(std::move(allocation));
  const std::uint64_t address = adopted.buffer.address;
  auto covered = by_address_.lower_bound(address);
  if (covered != by_address_.begin() && end_of(*std::prev(covered)->second) > address) --covered;
  while (covered != by_address_.end() && covered->first < end_of(adopted)) covered = by_address_.erase(covered);
  by_address_[address] = &adopted;
  return adopted;
}

void AddressSpace::release(Allocation& allocation) {
  if (allocation.storage_) in_use_ -= allocation.buffer.size;
  allocation.drop_storage();
  allocation.buffer.released = true;
}

Allocation* AddressSpace::find(std::uint64_t address) {
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return nullptr;
  Allocation* allocation = std::prev(after)->second;
  return address - allocation->buffer.address < allocation->buffer.size ? allocation : nullptr;
}

Allocation* AddressSpace::nearest(std::uint64_t address) {
  if (Allocation* holder = find(address)) return holder;
  const auto after = by_address_.upper_bound(address);
  Allocation* below = after == by_address_.begin() ? nullptr : std::prev(after)->second;
  Allocation* above = after == by_address_.end() ? nullptr : after->second;
  // Outside the windows lies the host's own memory, where only a near miss of a registered buffer is an overrun.
  const bool in_windows = address >= kDeviceWindow.begin && address < kHostWindow.end;
  const std::uint64_t reach = in_windows ? 1ULL << 32 : 4096;
  const std::uint64_t past = below ? address - end_of(*below) : ~0ULL;
  const std::uint64_t before = above ? above->buffer.address - address : ~0ULL;
  if (std::min(past, before) > reach) return nullptr;
  // Running off the end is far more common than running off the start.
  return below && past / 8 <= before ? below : above;
}

std::vector<Buffer> AddressSpace::buffers() const {
  std::vector<Buffer> result;
  result.reserve(allocations_.size());
  for (const Allocation& allocation : allocations_) result.push_back(allocation.buffer);
  return result;
}

}  // namespace cudalab::memory
