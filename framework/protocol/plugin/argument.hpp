#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "framework/trace/buffer.hpp"
#include "framework/trace/byte_set.hpp"

namespace cudalab::protocol {

enum class ArgumentKind : std::uint8_t {
  scalar,
  array,
  function,  ///< A `void (*)()` of ours that does a little host work, and leaves a marker in the trace.
};

/// One argument of a lab's function. The glue gets a pointer to each one's value.
struct Argument {
  std::string name;
  ArgumentKind kind = ArgumentKind::scalar;
  MemoryKind memory = MemoryKind::pinned;  ///< Of an array: pageable, pinned, managed or device.
  std::vector<std::byte> bytes;            ///< The value, or the array's contents: poison for an output.
  bool written = true;                     ///< False for an output, which in device memory then counts as unwritten.
  ByteSet graded;  ///< The bytes of an array that the lab compares. It is an error to copy unwritten values there.
};

}  // namespace cudalab::protocol
