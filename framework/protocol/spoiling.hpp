#pragma once

#include <cstdint>

namespace cudalab::protocol {

/// How the emulator falsifies the results that the host gets from kernels: the bytes that a kernel wrote, when they are
/// downloaded or when the kernel writes them to pinned, managed or registered memory. Bytes that no kernel wrote stay
/// as they are. A program that prints the same with and without spoiling does not use the results of its kernels.
enum class Spoiling : std::uint8_t {
  none,
  /// Every byte changes, in a way that depends on its position. This changes sums, extremes and orders.
  scramble,
  /// Each 4-byte word that is not zero becomes zero, and each zero becomes something else. This changes the answers
  /// that scrambling may keep, such as "a match was found".
  swap_zeros,
};

}  // namespace cudalab::protocol
