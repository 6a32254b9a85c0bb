#pragma once

#include "framework/backends/gpu/loader/loader_state.hpp"

// Records kernels, copies, fills and prefetches in the report, through CUPTI. Where CUPTI is missing or refused, the
// report gets a note in their place. CUPTI's callbacks take no state, so a process has one recording.
namespace cudalab::gpu {

/// On some computers CUPTI cannot follow managed memory. A timeline without its prefetches would give too short a time.
enum class Prefetches { if_possible, required };

/// Whether a recording began.
bool start_recording(const LoaderState& loader, Prefetches prefetches);

/// Forgets what is recorded so far, and makes this moment time zero. The device must be idle.
void restart_recording();

/// The device must be idle.
void finish_recording();

}  // namespace cudalab::gpu
