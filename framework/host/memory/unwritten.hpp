#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "framework/host/tracking/records/shadow_memory.hpp"
#include "framework/protocol/frame.hpp"

/// Follows unwritten device bytes after a download has brought them to the host. The emulator says which bytes they
/// are, and tags them with their origin. They stay unwritten through memcpy and through an upload, and become written
/// when host code stores to them or frees them. Only reading them is a mistake.
namespace cudalab::host {

/// Call it once the bytes that the states describe are in place.
void apply_range_states(std::span<const protocol::HostRangeState> states);

/// Call it after memmove(to, from, size).
void copy_unwritten(void* to, const void* from, std::size_t size);

/// The unwritten parts of the range, in order.
std::vector<protocol::HostRangeState> unwritten_in(ByteRange range);

/// Tells the emulator that host code reads these bytes at the current line.
void report_unwritten_read(const ShadowMemory::Run& run);

}  // namespace cudalab::host
