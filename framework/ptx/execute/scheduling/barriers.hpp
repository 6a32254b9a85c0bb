#pragma once

#include "framework/ptx/execute/context.hpp"

namespace cudalab::ptx {

/// Adds the path, waiting or past the barrier. Returns whether that let the barrier's threads go.
bool arrive_at_barrier(Context& context, Warp& warp, const Instruction& instruction, const Path& path);
/// Barriers do not wait for threads that have exited.
void recount_barriers(Context& context, Block& block, unsigned warp);

}  // namespace cudalab::ptx
