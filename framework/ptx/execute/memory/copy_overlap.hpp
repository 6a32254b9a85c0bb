#pragma once

#include "framework/ptx/execute/memory/access.hpp"

/// The counters `async_copy_bytes` and `stalled_copy_bytes`: whether a warp has other work while its copies are in
/// flight.
///
/// A step is what a warp does between two waits for copies. A copy is fresh from its start until its warp has read
/// shared memory, with ordinary loads, a third as often as earlier in that step, and at least once. So a quarter of a
/// step's reads is enough. The copy stalls if the warp waits for it while it is fresh: for its group, or by testing the
/// mbarrier that it is attached to. Only the warp's own instructions decide this, so the count does not depend on the
/// order in which warps run.
///
/// Copies are not fresh until their warp has read shared memory once. So the first tiles of a pipeline never stall,
/// because there is nothing to do beside them. Nor do the copies of a warp that only fetches for other warps.
///
/// All functions need `warp.copies`.
namespace cudalab::ptx {

void note_copy_started(const LaneAccess& access);
void note_copies_attached(const Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes,
                          CopyKind kind);
/// Call it after `completed` has changed.
void note_groups_awaited(Context& context, Warp& warp);
/// `address` is the generic address of the load's first lane.
void note_load_beside_copies(Context& context, Warp& warp, const MemoryOperation& load, std::uint64_t address);

}  // namespace cudalab::ptx
