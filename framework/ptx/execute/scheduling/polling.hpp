#pragma once

#include "framework/ptx/execute/context.hpp"

namespace cudalab::ptx {

/// Detects spin-waits. Call it after a read that may poll, a fence or a sleep. A read is hashed with its address and
/// its result: a new hash is progress, and a known one is a repeat, as is every fence or sleep. Returns true when there
/// have been so many repeats that the lanes should stall and let others run.
bool stalls(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace cudalab::ptx
