#pragma once

#include <cstdint>
#include <optional>

#include "framework/protocol/frame.hpp"
#include "framework/trace/byte_set.hpp"

/// The sizes of the blocks that malloc and new have given out, so that a copy can be checked against them.
namespace cudalab::host {

void track_heap(bool enabled);

/// A range that begins in a heap block and ends beyond it.
struct HeapOverrun {
  std::uint64_t block_size = 0;
  ByteRange offsets;
};

std::optional<HeapOverrun> heap_overrun(protocol::Bytes bytes);

/// Ends the run with an `out-of-bounds` finding. `verb` is what the copy does to the block.
[[noreturn]] void stop_for(const HeapOverrun& overrun, const char* verb);

}  // namespace cudalab::host
