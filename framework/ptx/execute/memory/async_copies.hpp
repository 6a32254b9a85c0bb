#pragma once

#include "framework/ptx/execute/memory/access.hpp"

/// cp.async and cp.async.bulk: copies to shared memory that are complete only after a wait.
///
/// The bytes are stored when the copy is issued, but they carry an "in flight" taint tag until it is complete. A load
/// of such bytes is announced if its value is used. A copy is complete when its own thread waits for its group, or when
/// it has been attached to an mbarrier and any thread then tests that mbarrier.
///
/// Other threads also need a barrier after the wait. The race detector checks that: it is told of the store a second
/// time when the copy is waited for or attached.
namespace cudalab::ptx {

/// Call it after the store of a copy to shared memory.
void start_copy(const LaneAccess& access);
void commit_copies(Warp& warp, LaneMask lanes);
/// Completes all the lanes' committed groups, except the newest `in_flight` of them.
void wait_for_copies(Context& context, Warp& warp, LaneMask lanes, std::uint64_t in_flight);
void attach_copies(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);
/// Call it for a load that may test an mbarrier.
void complete_attached_copies(const LaneAccess& access);

/// The tag of a value that a lane loads from bytes with this tag. It changes only an "in flight" tag.
TaintTag tag_after_load(const LaneAccess& access, unsigned lane, TaintTag tag);

}  // namespace cudalab::ptx
