#pragma once

#include <cstdint>
#include <vector>

#include "framework/protocol/gpu_report.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::gpu {

/// A measured Trace with a track for the host and for each stream used, and an operation for each activity.
/// Prefetches are on the host's track, because their stream is not known.
Trace trace_of(std::vector<Activity> activities, std::uint32_t default_stream);

}  // namespace cudalab::gpu
