#include "framework/host/tracking/accesses.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "framework/host/connection/client.hpp"
#include "framework/host/libc/interposing.hpp"
#include "framework/host/tracking/ordering.hpp"
#include "framework/host/tracking/sites.hpp"

namespace cudalab::host {
namespace {

/// The registered ranges, ascending.
struct RegisteredRanges {
  std::mutex mutex;
  std::vector<ByteRange> ranges;
};

RegisteredRanges& all_registered() {
  static auto* const instance = new RegisteredRanges;
  return *instance;
}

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

[[gnu::noinline]] void begin_footprint(HostThread& thread, CallNode& node, AccessMode mode) {
  auto& footprint = node.footprints[static_cast<std::size_t>(mode)];
  if (!footprint) footprint = std::make_unique<Footprint>();
  thread.touched.emplace_back(&node, mode);
}

[[gnu::always_inline]] inline void add_to_footprint(HostThread& thread, ByteRange range, AccessMode mode,
                                                    std::uint64_t return_address) {
  if (thread.polled != 0) settle_poll(thread);
  CallNode& node = thread.calls.callee(innermost_call(thread), return_address);
  const auto& footprint = node.footprints[static_cast<std::size_t>(mode)];
  if (!footprint || footprint->empty()) begin_footprint(thread, node, mode);
  footprint->add(range);
}

[[gnu::noinline]] void record_registered(HostThread& thread, ByteRange range, AccessMode mode,
                                         std::uint64_t return_address) {
  const std::vector<ByteRange>& ranges = registered_ranges(thread);
  for (auto part = first_ending_after(ranges, range.begin); part != ranges.end() && part->begin < range.end; ++part) {
    const ByteRange common{std::max(range.begin, part->begin), std::min(range.end, part->end)};
    add_to_footprint(thread, common, mode, return_address != 0 ? return_address : plugin_return_address());
  }
}

}  // namespace

void record_access(std::uint64_t address, std::uint64_t size, AccessMode mode, std::uint64_t return_address) {
  if (thread_local_state.in_runtime) return;
  const RuntimeScope scope;
  HostThread& thread = this_thread();
  const ByteRange range{address, address + size};
  if (address - memory::kHostWindow.begin >= memory::kHostWindow.size()) {
    return record_registered(thread, range, mode, return_address);
  }
  add_to_footprint(thread, range, mode, return_address != 0 ? return_address : plugin_return_address());
}

void on_bulk_access(const void* pointer, std::uint64_t size, AccessMode mode, const void* return_address) {
  constexpr std::uint64_t kBytesPerAccess = 16;
  if (size == 0 || !called_by_program(return_address)) return;
  thread_local_state.work += 1 + size / kBytesPerAccess;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto caller = reinterpret_cast<std::uintptr_t>(return_address);
  if (may_be_watched(address, size)) record_access(address, size, mode, in_plugin(caller) ? caller : 0);
}

void watch(std::uint64_t address, std::uint64_t size) {
  change_registry([&](auto& ranges) { ranges.insert(first_ending_after(ranges, address), {address, address + size}); });
}

void unwatch(std::uint64_t address) {
  change_registry(
      [&](auto& ranges) { std::erase_if(ranges, [&](ByteRange range) { return range.begin == address; }); });
}

}  // namespace cudalab::host
