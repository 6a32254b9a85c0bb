#pragma once

// Provenance: which operations made a run's output. The method is a backward slice over the trace's data flow.
//
// 1. Find the producer of each output byte. DataFlow follows bytes through copies, so for a byte that reached the
//    output by copies alone it knows the kernel or memset that made it (the producer) and the copy that delivered it.
// 2. DataFlow cannot follow a value through host code or pageable memory. Such elements are matched by value against
//    the deliveries, which are the bytes that the device sent to the host. An element with the same bits as a
//    delivered one counts as a copy of it. An element with no match was made by the host, unless it is zero or equal
//    to an input's element at the same index.
// 3. Close the set of producers under "read bytes that were written by". An upload from pageable memory has no such
//    writer, so its bytes are searched for in the earlier deliveries, the latest first.
//
// Invariants:
// - An operation's sources come earlier in the trace, so one backward pass is enough for step 3.
// - Every source of a contributing operation contributes, except for the sources of the delivering copies. One
//   download can hold both real results and a dummy kernel's, so those copies are added only after step 3.
// - What the trace says about an output byte is trusted only if the byte still has the recorded value. Host code can
//   hide a write from the trace, but it cannot hide the changed value.

#include <optional>
#include <string>
#include <vector>

#include "framework/trace/data_flow.hpp"
#include "grader/rules/rule.hpp"

namespace cudalab::rules {

/// Elements of an output that no kernel made.
struct HostMade {
  std::string array;
  std::size_t first = 0;
  std::size_t count = 0;
  SourceLine at;
};

/// Where a run's results came from.
struct Provenance {
  /// For each operation, whether its results reach the output. With no output array, reaching the host is enough.
  std::vector<bool> contributes;
  std::optional<HostMade> host_made;
};

/// Whether `part` stands somewhere in `whole`.
bool holds_bytes(std::span<const std::byte> whole, std::span<const std::byte> part);

/// The buffer of an array argument. A pageable one has none.
std::optional<BufferId> buffer_of(const Trace& trace, const std::string& argument);

Provenance find_provenance(const CaseRun& run, const DataFlow& flow);

}  // namespace cudalab::rules
