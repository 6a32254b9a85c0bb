#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "framework/host/tracking/records/shadow_memory.hpp"
#include "framework/protocol/requests.hpp"
#include "framework/trace/finding_kind.hpp"
#include "framework/trace/operation.hpp"

/// Checks the program's use of its own memory against the shadow. heap.hpp, unwritten.hpp and device_variables.hpp put
/// the states there, and every load, store, memcpy and CUDA copy is tested here.
///
/// A bad read by host code is reported and the program goes on. A bad write to the heap, or a bad copy, ends the run
/// before it can damage other data.
namespace cudalab::host {

inline constinit ShadowMemory shadow;

/// For a load or store that shadow.may_be_special() has picked out. `caller` is the address of the instruction after
/// it.
void check_special_access(ByteRange range, AccessMode mode, const void* caller);
/// For a stretch of memory that a library function uses, or that a struct copy writes.
void check_bulk_access(ByteRange range, AccessMode mode, const void* caller);
/// For the source of a struct copy. A struct may have any amount of padding and of unused members, so this is a use of
/// unwritten bytes only when it has no others.
void check_struct_read(ByteRange range, const void* caller);
/// The part of these checks for memcpy, which moves unwritten bytes and does not use them.
void check_bounds(ByteRange range, AccessMode mode, const void* caller);

/// A mistake in the use of host memory, with the words for its finding.
struct MemoryError {
  FindingKind kind = FindingKind::out_of_bounds;
  std::string message, note, help;  ///< The note stands beside the line where it happened.
  protocol::CallSiteId allocated_at = 0, freed_at = 0;
};

enum class Then : std::uint8_t { go_on, end_run };

void report(const MemoryError& error, protocol::CallSiteId site, Then then);

/// Whether one side of a CUDA copy leaves its heap block or variable, or is in a block that has been freed.
std::optional<MemoryError> check_copy(const protocol::Region& region, const protocol::Extent& extent, AccessMode mode);

}  // namespace cudalab::host
