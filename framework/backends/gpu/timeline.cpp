#include "framework/backends/gpu/timeline.hpp"

#include <algorithm>
#include <map>

#include "framework/support/names.hpp"

namespace cudalab::gpu {
namespace {

MemoryKind memory_kind_of(MemoryType type) {
  if (type == MemoryType::pageable) return MemoryKind::pageable;
  if (type == MemoryType::pinned) return MemoryKind::pinned;
  return type == MemoryType::managed ? MemoryKind::managed : MemoryKind::device;
}

Operation operation_of(const Activity& activity) {
  Operation operation{.issued = activity.call};
  operation.issued_us = operation.start_us = static_cast<double>(std::max<std::int64_t>(activity.start_ns, 0)) / 1e3;
  operation.end_us = std::max(static_cast<double>(activity.end_ns) / 1e3, operation.start_us);
  if (activity.kind == ActivityKind::kernel) {
    const auto size = [](const std::array<std::uint32_t, 3>& sides) { return Dim3{sides[0], sides[1], sides[2]}; };
    operation.kind = OpKind::kernel;
    operation.call = "launch";
    operation.kernel = {function_name(activity.name.get()), size(activity.grid), size(activity.block),
                        activity.shared_bytes};
    return operation;
  }
  operation.bytes = activity.bytes;
  if (activity.kind == ActivityKind::prefetch) {
    operation.kind = OpKind::migration;
    operation.call = "cudaMemPrefetchAsync";
    return operation;
  }
  operation.kind = activity.kind == ActivityKind::copy ? OpKind::copy : OpKind::fill;
  operation.call = activity.kind == ActivityKind::copy ? "cudaMemcpy" : "cudaMemset";
  operation.copy = {memory_kind_of(activity.from), memory_kind_of(activity.to)};
  return operation;
}

/// CUPTI reports a prefetch in pieces of at most 2 MiB. Pieces that go the same way, with no other activity between
/// them, become one. The activities must be in the order of their starts.
std::vector<Activity> with_whole_prefetches(const std::vector<Activity>& activities) {
  std::vector<Activity> joined;
  for (const Activity& activity : activities) {
    if (activity.kind != ActivityKind::prefetch || joined.empty() || joined.back().kind != ActivityKind::prefetch ||
        joined.back().to != activity.to) {
      joined.push_back(activity);
      continue;
    }
    joined.back().end_ns = std::max(joined.back().end_ns, activity.end_ns);
    joined.back().bytes += activity.bytes;
  }
  return joined;
}

}  // namespace

Trace trace_of(std::vector<Activity> activities, std::uint32_t default_stream) {
  Trace trace{.clock = ClockKind::measured, .tracks = {Track{}}};
  std::map<std::uint32_t, TrackId> tracks;
  for (const Activity& activity : activities) {
    if (activity.kind != ActivityKind::prefetch) tracks[activity.stream];
  }
  std::uint32_t created = 0;
  for (auto& [stream, track] : tracks) {
    track = trace.tracks.size();
    trace.tracks.push_back(stream == default_stream ? Track{TrackKind::legacy_stream}
                                                    : Track{TrackKind::created_stream, ++created});
  }
  std::sort(activities.begin(), activities.end(),
            [](const Activity& a, const Activity& b) { return a.start_ns < b.start_ns; });
  for (const Activity& activity : with_whole_prefetches(activities)) {
    trace.operations.push_back(operation_of(activity));
    if (activity.kind == ActivityKind::prefetch) continue;
    trace.operations.back().track = tracks[activity.stream];
    trace.gpus = std::max(trace.gpus, activity.device % kMostGpus + 1);
  }
  for (const Activity& activity : activities) {
    if (trace.gpus > 1 && activity.kind != ActivityKind::prefetch)
      trace.tracks[tracks[activity.stream]].gpu = activity.device % kMostGpus;
  }
  return trace;
}

}  // namespace cudalab::gpu
