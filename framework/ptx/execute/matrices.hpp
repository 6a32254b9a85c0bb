#pragma once

#include "framework/ptx/execute/context.hpp"

namespace cudalab::ptx {

/// Runs a matrix product or transpose for the whole warp, and gives its results their taints.
void run_matrix(Context& context, Warp& warp, const Instruction& instruction);

/// Announces what is wrong with the tile of a wmma load or store, before its accesses run.
void check_tile(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace cudalab::ptx
