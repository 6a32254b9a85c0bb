#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "framework/memory/allocation.hpp"

namespace cudalab::memory {

/// Device addresses lie in this window, which the student's process reserves and never maps. It fits the 39-bit
/// address space of the smallest arm64 kernels.
inline constexpr ByteRange kDeviceWindow{0x10'0000'0000, 0x30'0000'0000};
/// Pinned and managed memory lies in this one, at the same address in the student's process.
inline constexpr ByteRange kHostWindow{0x30'0000'0000, 0x40'0000'0000};

/// All memory that kernels can address. An Allocation object and its id last for the whole run, so that a finding can
/// name one that was released.
class AddressSpace {
 public:
  explicit AddressSpace(std::uint64_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Unwritten memory in the device window, with a gap on each side. Null when the capacity would be passed.
  Allocation* allocate(Buffer buffer);
  /// Memory that the caller owns, at `buffer.address`. It must not overlap a live allocation.
  Allocation& map(Buffer buffer, std::byte* data);
  void release(Allocation& allocation);

  /// The allocation that holds `address`, a live one before a released one.
  Allocation* find(std::uint64_t address);
  /// The allocation that an access at `address` most likely overran. Null when none is anywhere near.
  Allocation* nearest(std::uint64_t address);
  Allocation& at(BufferId id) { return allocations_.at(id); }
  /// The total size of the live allocations that `allocate` made.
  std::uint64_t bytes_in_use() const { return in_use_; }
  std::size_t buffer_count() const { return allocations_.size(); }
  /// Indexed by BufferId.
  std::vector<Buffer> buffers() const;

 private:
  std::optional<std::uint64_t> free_address(std::uint64_t from, std::uint64_t size, std::uint64_t gap) const;
  Allocation& adopt(Allocation allocation);

  std::uint64_t capacity_;
  std::uint64_t in_use_ = 0;
  std::uint64_t cursor_ = kDeviceWindow.begin;  ///< Addresses are reused only once the window has run out.
  std::deque<Allocation> allocations_;
  std::map<std::uint64_t, Allocation*> by_address_;  ///< Never overlapping.
};

}  // namespace cudalab::memory
