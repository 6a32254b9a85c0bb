#pragma once

#include "framework/ptx/execute/context.hpp"

/// Calls, and the local memory that they live in.
namespace cudalab::ptx {

/// Gives every thread the kernel's own frame.
void enter_kernel(Context& context, Warp& warp);
/// Both add the paths that go on.
void call(Context& context, Warp& warp, const Instruction& instruction, const Path& path);
void leave(Context& context, Warp& warp, const Path& path);

/// Ends the launch if `bytes` of recursive calls, or of alloca, do not fit in the stack that a GPU's thread has. The
/// driver makes the stack large enough for everything else, because it knows those sizes before the launch.
void check_stack(Context& context, const Warp& warp, Site site, unsigned lane, std::uint64_t bytes);

/// Adds unwritten bytes to a thread's stack, and returns where they start.
std::uint32_t push_bytes(Context& context, Warp& warp, Site site, unsigned lane, std::uint64_t bytes,
                         std::uint32_t alignment);

}  // namespace cudalab::ptx
