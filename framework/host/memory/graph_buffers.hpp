#pragma once

#include <cstdint>
#include <optional>

#include "framework/host/memory/checks.hpp"
#include "framework/host/memory/heap.hpp"

/// The pageable memory that the copies in graphs point to. A graph keeps only the pointer, and may be launched long
/// after the memory has left the heap's quarantine and been used again. So these lifetimes are followed separately.
///
/// The emulator usually runs a graph's copy during cudaGraphLaunch, but a GPU may run it at any time until the program
/// waits. So a buffer counts as in use from its copy until the next CUDA call or callback that could tell of its end.
namespace cudalab::host {

/// A graph has been given a copy from or to this address, which is alive now.
void add_graph_buffer(std::uint64_t address, protocol::CallSiteId copy);

void note_freed_graph_buffers(const HeapBlock& block);
void note_returned_graph_buffers(ByteRange locals);

/// A graph's copy is running. Returns an error if the memory has died since it was last given to a graph.
std::optional<MemoryError> use_graph_buffer(std::uint64_t address, AccessMode mode);

/// The program may now know that every graph launch has finished.
void note_possible_wait();

}  // namespace cudalab::host
