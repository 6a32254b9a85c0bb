#pragma once

#include "framework/ptx/execute/context.hpp"

namespace cudalab::ptx {

/// Notes what a read, a fence or a sleep has just seen. Returns whether the lanes have seen the same so often that
/// they should let others run.
bool stalls(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes);

}  // namespace cudalab::ptx
