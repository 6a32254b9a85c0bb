#include "framework/host/tracking/accesses.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "framework/host/connection/client.hpp"
#include "framework/host/libc/interposing.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/process.hpp"
#include "framework/host/tracking/call_stack.hpp"
#include "framework/host/tracking/ordering.hpp"

namespace cudalab::host {
namespace {

/// The registered ranges, ascending.
struct RegisteredRanges {
  std::mutex mutex;
  std::vector<ByteRange> ranges;
};

RegisteredRanges& all_registered() { return never_destroyed<RegisteredRanges>(); }

std::atomic<std::uint64_t> registry_version = 0;

/// Each thread reads its own copy, and so needs no lock.
const std::vector<ByteRange>& registered_ranges(HostThread& thread) {
  if (thread.registry_version != registry_version.load(std::memory_order_relaxed)) {
    const std::lock_guard lock(all_registered().mutex);
    thread.registered = all_registered().ranges;
    thread.registry_version = registry_version;
  }
  return thread.registered;
}

template <class Change>
void change_registry(Change change) {
  const RuntimeScope scope;
  const std::lock_guard lock(all_registered().mutex);
  std::vector<ByteRange>& ranges = all_registered().ranges;
  change(ranges);
  registered_begin = ranges.empty() ? 0 : ranges.front().begin;
  registered_end = ranges.empty() ? 0 : ranges.back().end;
  ++registry_version;
}

auto first_ending_after(const std::vector<ByteRange>& ranges, std::uint64_t address) {
  return std::partition_point(ranges.begin(), ranges.end(), [&](ByteRange range) { return range.end <= address; });
}

CallNode* innermost_call(HostThread& thread) {
  const std::uint32_t top = thread_local_state.depth - 1;
  CallNode* known = top < ThreadLocalState::kMostFrames ? thread_local_state.frames[top].node : nullptr;
  return known != nullptr ? known : resolve_frames(thread);
}

PendingAccesses& accesses_of(CallNode& node, AccessKind kind) {
  for (PendingAccesses& pending : node.accesses) {
    if (pending.kind == kind) return pending;
  }
  return node.accesses.emplace_front(PendingAccesses{.kind = kind});
}

[[gnu::always_inline]] inline void add_to_footprint(HostThread& thread, ByteRange range, AccessKind kind,
                                                    std::uint64_t return_address) {
  if (thread.pending_acquire != 0) finish_pending_acquire(thread);
  CallNode& node = thread.calls.callee(innermost_call(thread), return_address);
  PendingAccesses& pending = accesses_of(node, kind);
  if (!std::exchange(pending.is_listed, true)) thread.touched.emplace_back(&node, &pending);
  pending.footprint.add(range);
  if (kind.mode == AccessMode::read || (kind.is_volatile && kind.mode == AccessMode::atomic_read)) {
    thread.recent_reads[thread.recent_read_count++ % thread.recent_reads.size()] = {range, &pending.footprint};
  }
}

[[gnu::noinline]] void record_registered(HostThread& thread, ByteRange range, AccessKind kind,
                                         std::uint64_t return_address) {
  const std::vector<ByteRange>& ranges = registered_ranges(thread);
  for (auto part = first_ending_after(ranges, range.begin); part != ranges.end() && part->begin < range.end; ++part) {
    const ByteRange common{std::max(range.begin, part->begin), std::min(range.end, part->end)};
    add_to_footprint(thread, common, kind, return_address != 0 ? return_address : plugin_return_address());
  }
}

}  // namespace

void record_access(ByteRange range, AccessKind kind, std::uint64_t return_address) {
  if (thread_local_state.in_runtime) return;
  const RuntimeScope scope;
  HostThread& thread = this_thread();
  if (range.begin - memory::kHostWindow.begin >= memory::kHostWindow.size()) {
    return record_registered(thread, range, kind, return_address);
  }
  add_to_footprint(thread, range, kind, return_address != 0 ? return_address : plugin_return_address());
}

[[gnu::noinline]] void on_flagged_access(std::uint64_t address, std::uint64_t size, AccessKind kind,
                                         const void* return_address) {
  if (shadow.may_be_special(address, size)) check_special_access({address, address + size}, kind.mode, return_address);
  if (may_be_watched(address, size)) {
    record_access({address, address + size}, kind, reinterpret_cast<std::uintptr_t>(return_address));
  }
}

void record_bulk_access(ByteRange range, AccessMode mode, const void* return_address) {
  thread_local_state.accesses += protocol::checks::count_for_bytes(range.size());
  const auto caller = reinterpret_cast<std::uintptr_t>(return_address);
  if (may_be_watched(range.begin, range.size())) record_access(range, {.mode = mode}, in_plugin(caller) ? caller : 0);
}

void on_bulk_access(const void* pointer, std::uint64_t size, AccessMode mode, const void* return_address) {
  if (size == 0 || !called_by_program(return_address)) return;
  check_bulk_access(range_of(pointer, size), mode, return_address);
  record_bulk_access(range_of(pointer, size), mode, return_address);
}

void forget_guess(ByteRange swapped) {
  if (thread_local_state.in_runtime || !may_be_watched(swapped.begin, swapped.size())) return;
  const RuntimeScope scope;
  const HostThread& thread = this_thread();
  const std::size_t ring_size = thread.recent_reads.size();
  for (std::uint64_t age = 1; age <= std::min<std::uint64_t>(thread.recent_read_count, ring_size); ++age) {
    const HostThread::RecentRead& read = thread.recent_reads[(thread.recent_read_count - age) % ring_size];
    if (read.range.begin == swapped.begin && read.range.end == swapped.end) return read.recorded_in->remove(swapped);
  }
}

void flag_as_watched(ByteRange range) {
  if (!shadow.flags().open(range)) {
    stop(FindingKind::limit,
         "there is no memory left for the checks of a pinned, managed or registered buffer\n"
         "use fewer buffers, or smaller ones");
  }
  shadow.flags().set(range, protocol::checks::watched);
}

void watch(std::uint64_t address, std::uint64_t size) {
  flag_as_watched({address, address + size});
  change_registry([&](auto& ranges) { ranges.insert(first_ending_after(ranges, address), {address, address + size}); });
}

void unwatch(std::uint64_t address) {
  change_registry([&](auto& ranges) {
    const auto found = first_ending_after(ranges, address);
    if (found == ranges.end() || found->begin != address) return;
    // The last granule may be needed by the next range.
    shadow.flags().clear({found->begin, found->end - protocol::checks::kGranuleBytes}, protocol::checks::watched);
    ranges.erase(found);
  });
}

}  // namespace cudalab::host
