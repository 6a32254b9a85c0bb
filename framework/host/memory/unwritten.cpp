#include "framework/host/memory/unwritten.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "framework/host/connection/client.hpp"
#include "framework/host/memory/checks.hpp"
#include "framework/host/memory/stack_frames.hpp"
#include "framework/host/tracking/host_thread.hpp"

namespace cudalab::host {
namespace {

/// Gives each of the emulator's tags one of the unwritten ByteStates. When they run out, the oldest is used again. That
/// can only make a finding name the wrong origin.
class TagTable {
 public:
  ByteState state_for(std::uint64_t tag) {
    const std::lock_guard held(mutex_);
    if (tags_[latest_] != tag) latest_ = std::ranges::find(tags_, tag) - tags_.begin();
    if (latest_ == tags_.size()) tags_[latest_ = added_++ % tags_.size()] = tag;
    return static_cast<ByteState>(kFirst + latest_);
  }

  std::uint64_t tag_of(ByteState state) {
    const std::lock_guard held(mutex_);
    return tags_.at(static_cast<std::size_t>(state) - kFirst);
  }

 private:
  static constexpr auto kFirst = static_cast<std::size_t>(ByteState::first_unwritten);

  std::mutex mutex_;
  std::array<std::uint64_t, 256 - kFirst> tags_{};
  std::size_t latest_ = 0, added_ = 0;
};

constinit TagTable tag_table;
/// Most programs never download an unwritten byte, and then memcpy has nothing to do.
constinit std::atomic<bool> any_unwritten = false;

void mark_unwritten(ByteRange range, ByteState state) {
  any_unwritten = true;
  shadow.set(range, state);
  watch_stack_frame(range.begin);
}

std::vector<ShadowMemory::Run> unwritten_runs(ByteRange range) {
  std::vector<ShadowMemory::Run> runs;
  for (auto run = shadow.first_run(range); run; run = shadow.first_run({run->range.end, range.end})) {
    if (is_unwritten(run->state)) runs.push_back(*run);
  }
  return runs;
}

}  // namespace

void apply_range_states(std::span<const protocol::HostRangeState> states) {
  for (const protocol::HostRangeState& state : states) {
    const ByteRange range{state.address, state.address + state.size};
    if (state.tag == 0) {
      shadow.mark_written(range);
    } else if (const auto run = shadow.first_run(range); !run || is_unwritten(run->state)) {
      mark_unwritten(range, tag_table.state_for(state.tag));
    }
  }
}

void copy_unwritten(void* to, const void* from, std::size_t size) {
  if (!any_unwritten.load(std::memory_order_relaxed)) return;
  const RuntimeScope scope;
  const auto target = reinterpret_cast<std::uintptr_t>(to), source = reinterpret_cast<std::uintptr_t>(from);
  // Where the two overlap, the source has changed already, so those bytes count as written.
  shadow.drop_overwritten({source, source + size});
  const std::vector<ShadowMemory::Run> runs = unwritten_runs({source, source + size});
  shadow.mark_written({target, target + size});
  for (const ShadowMemory::Run& run : runs) {
    mark_unwritten({run.range.begin - source + target, run.range.end - source + target}, run.state);
  }
}

std::vector<protocol::HostRangeState> unwritten_in(ByteRange range) {
  std::vector<protocol::HostRangeState> states;
  if (!any_unwritten) return states;
  const RuntimeScope scope;
  shadow.drop_overwritten(range);
  for (const ShadowMemory::Run& run : unwritten_runs(range)) {
    states.push_back({.address = run.range.begin, .size = run.range.size(), .tag = tag_table.tag_of(run.state)});
  }
  return states;
}

void report_unwritten_read(const ShadowMemory::Run& run) {
  send(protocol::UseUnwritten{.tag = tag_table.tag_of(run.state), .size = run.range.size()});
}

}  // namespace cudalab::host
