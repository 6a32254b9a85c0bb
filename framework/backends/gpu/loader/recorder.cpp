#include "framework/backends/gpu/loader/recorder.hpp"

#ifdef CUDALAB_HAS_CUPTI

#include <cupti.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>

namespace cudalab::gpu {
namespace {

constexpr std::size_t kBufferBytes = 1 << 20;

struct Recording {
  Library cupti;
  RunReport& report;
  std::uint64_t origin_ns = 0;
  std::mutex mutex;  ///< CUPTI may hand buffers back on a thread of its own.
};
Recording* recording = nullptr;  // Never freed: CUPTI may call back while the process ends.

void require(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  CUDALAB_FUNCTION(recording->cupti, cuptiGetResultString)(result, &name);
  throw Error(name);
}

MemoryType memory_type_of(std::uint8_t kind) {
  if (kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) return MemoryType::pageable;
  if (kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED) return MemoryType::pinned;
  return kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ? MemoryType::managed : MemoryType::device;
}

std::int64_t since_origin(std::uint64_t ns) { return static_cast<std::int64_t>(ns - recording->origin_ns); }

template <class Record>
Activity timed(ActivityKind kind, const Record& record) {
  return {.kind = kind,
          .stream = record.streamId,
          .call = record.correlationId,
          .device = record.deviceId,
          .start_ns = since_origin(record.start),
          .end_ns = since_origin(record.end)};
}

/// Pages that move for a fault are left out: their time is part of the kernel or host code that waits for them.
std::optional<Activity> prefetch_of(const CUpti_ActivityUnifiedMemoryCounter2& moved) {
  if (moved.flags != CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER) return std::nullopt;
  const bool to_host = moved.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
  return Activity{.kind = ActivityKind::prefetch,
                  .from = to_host ? MemoryType::device : MemoryType::pageable,
                  .to = to_host ? MemoryType::pageable : MemoryType::device,
                  .start_ns = since_origin(moved.start),
                  .end_ns = since_origin(moved.end),
                  .bytes = moved.value};
}

/// These versions of the records are CUDA 12.0's. Later ones only add fields at the end.
std::optional<Activity> activity_of(const CUpti_Activity* record) {
  std::optional<Activity> activity;
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    const auto sides = [](std::uint32_t x, std::uint32_t y, std::uint32_t z) { return std::array{x, y, z}; };
    activity = timed(ActivityKind::kernel, kernel);
    activity->grid = sides(kernel.gridX, kernel.gridY, kernel.gridZ);
    activity->block = sides(kernel.blockX, kernel.blockY, kernel.blockZ);
    activity->shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
    activity->name.set(kernel.name == nullptr ? "" : kernel.name);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    activity = timed(ActivityKind::copy, copy);
    activity->bytes = copy.bytes;
    activity->from = memory_type_of(copy.srcKind);
    activity->to = memory_type_of(copy.dstKind);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
    activity = timed(ActivityKind::fill, fill);
    activity->bytes = fill.bytes;
  } else if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
    activity = prefetch_of(*reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2*>(record));
  }
  return activity;
}

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
  *size = *buffer == nullptr ? 0 : kBufferBytes;
  *most_records = 0;
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t filled) {
  const std::lock_guard lock(recording->mutex);
  Summary& summary = recording->report.summary;
  const auto next_record = CUDALAB_FUNCTION(recording->cupti, cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next_record(buffer, filled, &record) == CUPTI_SUCCESS;) {
    const std::optional<Activity> activity = activity_of(record);
    if (!activity || activity->end_ns <= 0) continue;
    if (summary.activity_count >= kMostActivities) {
      summary.timeline_note.set(fmt::format("the timeline shows only the first {} operations", kMostActivities));
      break;
    }
    recording->report.activities[summary.activity_count++] = *activity;
  }
  std::free(buffer);
}

CUptiResult record_prefetches(const Library& cupti) {
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE, .kind = kind, .enable = 1};
  };
  std::array counters{counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH)};
  const CUptiResult configured =
      CUDALAB_FUNCTION(cupti, cuptiActivityConfigureUnifiedMemoryCounter)(counters.data(), counters.size());
  if (configured != CUPTI_SUCCESS) return configured;
  return CUDALAB_FUNCTION(cupti, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

}  // namespace

bool start_recording(const LoaderState& loader, Prefetches prefetches) try {
  if (loader.cupti_path.empty()) return false;
  recording = new Recording{Library(loader.cupti_path), loader.report};
  const Library& cupti = recording->cupti;
  require(CUDALAB_FUNCTION(cupti, cuptiActivityRegisterCallbacks)(give_buffer, take_buffer));
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET}) {
    require(CUDALAB_FUNCTION(cupti, cuptiActivityEnable)(kind));
  }
  if (const CUptiResult result = record_prefetches(cupti); prefetches == Prefetches::required) require(result);
  // CUPTI begins to follow managed memory only at the next allocation of it, and a lab's arrays exist already.
  if (prefetches == Prefetches::required) loader.driver.allocate(MemoryKind::managed, 1);
  require(CUDALAB_FUNCTION(cupti, cuptiGetStreamIdEx)(loader.driver.context(), nullptr, 0,
                                                      &loader.report.summary.default_stream));
  return true;
} catch (const Error& error) {
  loader.report.summary.timeline_note.set(
      fmt::format("no timeline: CUPTI is missing or was refused ({})", error.what()));
  return false;
}

// It does not flush, because CUPTI would then stop the next call to get a new buffer. Records that end before the new
// origin are dropped when they arrive.
void restart_recording() {
  const std::lock_guard lock(recording->mutex);
  recording->report.summary.activity_count = 0;
  CUDALAB_FUNCTION(recording->cupti, cuptiGetTimestamp)(&recording->origin_ns);
}

void finish_recording() { CUDALAB_FUNCTION(recording->cupti, cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

}  // namespace cudalab::gpu

#else

namespace cudalab::gpu {

bool start_recording(const LoaderState& loader, Prefetches /*prefetches*/) {
  loader.report.summary.timeline_note.set("no timeline: cudalab was built without CUPTI; install it and build again");
  return false;
}

void restart_recording() {}
void finish_recording() {}

}  // namespace cudalab::gpu

#endif
