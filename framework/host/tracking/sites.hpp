#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "framework/host/tracking/host_thread.hpp"

/// Where the program stands: the shadow stack that the compiler's hooks keep, topped by the unwinder.
namespace cudalab::host {

/// Return addresses in the plugin, innermost first, as offsets in it.
struct Stack {
  std::array<std::uint64_t, 96> frames;
  std::size_t size = 0;

  std::span<const std::uint64_t> span() const { return {frames.data(), size}; }
};

/// Without allocating, so also from a signal handler.
Stack unwound_stack();
/// The same from the shadow stack alone, for a real one that is too damaged to unwind.
Stack shadow_stack();

bool in_plugin(std::uint64_t address);

/// Gives the frames of the shadow stack their nodes, and returns the innermost. Call it inside a RuntimeScope.
CallNode* resolve_frames(HostThread& thread);

/// The innermost instruction of the plugin that led here, for calls that came through another library.
std::uint64_t plugin_return_address();

/// Defines the site on first use. Call it inside a RuntimeScope.
protocol::CallSiteId site_of(CallNode& node);

}  // namespace cudalab::host
