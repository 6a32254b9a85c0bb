#pragma once

#include <cstdint>

/// Pointer provenance: how an access is matched with the object that its pointer was made from.
///
/// On a GPU, shared arrays lie next to each other, and so do local ones, so an overrun of one lands in another and
/// looks valid. Here every shared and local address is a tagged pointer: its upper bits number the object whose name it
/// came from, and its lower bits hold the offset that the hardware would use. The kernel's own arithmetic carries the
/// tag along, through registers and memory, with no further bookkeeping.
///
/// Invariants:
/// - The offset is stored with a bias, so an index that is a little negative or too large does not change the tag. An
///   index so wrong that it does change the tag is still an error, unless it lands inside another object.
/// - The bias is a multiple of every alignment, so the low bits give the real alignment and the real bank.
/// - All `extern __shared__` names are one object, as they are one array on a GPU.
///
/// Global addresses have no tag, because the host sees them too. Their allocations are kept far apart instead
/// (memory/address_space.hpp), and an access between two is blamed on the nearer one.
namespace cudalab::ptx::address {

/// The top bits of a generic address. Global and constant ones have none of them.
inline constexpr std::uint64_t kLocal = 1ULL << 62;
inline constexpr std::uint64_t kShared = 1ULL << 61;
inline constexpr std::uint64_t kParameter = 1ULL << 60;
inline constexpr std::uint64_t kFunction = 1ULL << 59;

constexpr bool is_local(std::uint64_t address) { return address >> 62 == 1; }
constexpr bool in_window(std::uint64_t address, std::uint64_t window) { return address >> 32 == window >> 32; }

// A shared address has 32 bits: the object's number plus one, then its offset on hardware, biased.
inline constexpr std::uint32_t kMostSharedBytes = 1 << 19;
inline constexpr std::uint32_t kMostSharedObjects = 4000;

constexpr std::uint32_t shared(std::uint32_t object, std::uint32_t offset) {
  return ((object + 1) << 20) + kMostSharedBytes + offset;
}
constexpr std::uint32_t shared_object(std::uint32_t address) { return (address >> 20) - 1; }
constexpr std::uint32_t shared_offset(std::uint32_t address) { return (address & 0xfffff) - kMostSharedBytes; }

// A local address has the object's number, where the object starts in the thread's stack, and the offset, biased.
inline constexpr std::uint32_t kMostLocalBytes = 1 << 19;
inline constexpr std::uint32_t kMostLocalObjects = 1 << 16;
inline constexpr std::uint32_t kLocalBias = 1 << 23;
/// The object whose size is not known: all of the stack, for alloca.
inline constexpr std::uint32_t kWholeStack = 0;

/// What moves a local address to the same object in a frame that starts `start` bytes further on.
constexpr std::uint64_t frame(std::uint64_t start) { return (start << 24) + start; }
constexpr std::uint64_t local(std::uint64_t object, std::uint32_t start) {
  return kLocal + (object << 44) + kLocalBias + frame(start);
}
constexpr std::uint32_t local_object(std::uint64_t address) { return (address >> 44) & 0xffff; }
constexpr std::int64_t local_start(std::uint64_t address) { return (address >> 24) & 0xfffff; }
constexpr std::int64_t local_offset(std::uint64_t address) { return std::int64_t(address & 0xffffff) - kLocalBias; }

constexpr std::uint64_t aligned(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) & -alignment;
}

}  // namespace cudalab::ptx::address
