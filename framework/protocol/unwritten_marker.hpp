#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cudalab::protocol {

/// What an unwritten zero byte holds once a download has put it at this host address.
///
/// Libraries write to host memory without telling us, and so does the compiler when it stores a struct that a function
/// returns. Such a write shows only as a changed value, and zero is the value that programs write most. As a half, a
/// float or a double, the marker is a tiny finite number.
constexpr std::byte unwritten_marker(std::uint64_t address) {
  constexpr std::array<std::uint8_t, 4> kPattern{0x9d, 0x13, 0xb1, 0x0e};
  return std::byte{kPattern[address % kPattern.size()]};
}

}  // namespace cudalab::protocol
