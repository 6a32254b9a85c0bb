#include "framework/host/memory/stack_frames.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

#include "framework/host/memory/checks.hpp"
#include "framework/host/memory/graph_buffers.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/host_thread.hpp"

namespace cudalab::host {
namespace {

struct ThreadStack {
  ByteRange addresses;
  std::atomic<std::uint64_t>* lowest_watched = nullptr;
};

struct ThreadStacks {
  std::mutex mutex;
  std::vector<ThreadStack> all;
};

ThreadStacks& thread_stacks() { return never_destroyed<ThreadStacks>(); }

constinit thread_local ByteRange own_stack;

ByteRange find_own_stack() {
  // For the main thread, pthread_getattr_np reads /proc, which a contained program cannot.
  if (this_thread().id == protocol::kMainThread) {
    constexpr std::uint64_t kAboveThisFrame = 1 << 16, kLargestStack = 1 << 30;
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    return {here - std::min<std::uint64_t>(limit.rlim_cur, kLargestStack), here + kAboveThisFrame};
  }
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(lowest), reinterpret_cast<std::uintptr_t>(lowest) + size};
}

/// What a frame pointer points to, on both x86-64 and arm64.
struct FrameRecord {
  std::uint64_t outer_frame_pointer, return_address;
};

/// Null for a function that has no frame pointer.
const FrameRecord* record_of(const ThreadLocalState::Frame& frame) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const bool on_stack = own_stack.size() > 0 && own_stack.begin < here && here < frame.frame_pointer &&
                        frame.frame_pointer < own_stack.end - sizeof(FrameRecord);
  if (!on_stack) return nullptr;
  const auto* record = reinterpret_cast<const FrameRecord*>(frame.frame_pointer);
  return record->return_address == frame.return_address ? record : nullptr;
}

}  // namespace

void add_thread_stack() {
  own_stack = find_own_stack();
  const std::lock_guard held(thread_stacks().mutex);
  thread_stacks().all.push_back({own_stack, &thread_local_state.lowest_watched_address});
}

void remove_thread_stack() {
  const std::lock_guard held(thread_stacks().mutex);
  std::erase_if(thread_stacks().all, [](const ThreadStack& stack) {
    return stack.lowest_watched == &thread_local_state.lowest_watched_address;
  });
}

void watch_stack_frame(std::uint64_t address) {
  const std::lock_guard held(thread_stacks().mutex);
  for (const ThreadStack& stack : thread_stacks().all) {
    const bool holds = address - stack.addresses.begin < stack.addresses.size();
    if (holds && address < *stack.lowest_watched) *stack.lowest_watched = address;
  }
}

bool crosses_frame_end(ByteRange range) {
  if (range.begin - own_stack.begin >= own_stack.size()) return false;
  const auto frames =
      std::span(thread_local_state.frames).first(std::min(thread_local_state.depth, ThreadLocalState::kMostFrames));
  return std::ranges::any_of(frames, [&](const ThreadLocalState::Frame& frame) {
    return frame.frame_pointer - range.begin < range.size() && record_of(frame) != nullptr;
  });
}

void leave_stack_frame() {
  if (thread_local_state.depth >= ThreadLocalState::kMostFrames) return;
  const ThreadLocalState::Frame& frame = thread_local_state.frames[thread_local_state.depth];
  const FrameRecord* record = record_of(frame);
  if (record == nullptr) return;  // The caller's return will clean up.
  const std::uint64_t frame_pointer = frame.frame_pointer;
#if defined(__aarch64__)
  // The locals are above the record here. They end before the caller's record, as do the caller's variable-length
  // arrays.
  const std::uint64_t end_of_locals = std::clamp(record->outer_frame_pointer, frame_pointer, own_stack.end);
#else
  const std::uint64_t end_of_locals = frame_pointer;
#endif
  std::uint64_t lowest = thread_local_state.lowest_watched_address;
  if (lowest >= end_of_locals) return;
  shadow.mark_written({lowest, end_of_locals});
  if (lowest >= frame_pointer) return;
  note_returned_graph_buffers({lowest, frame_pointer});
  thread_local_state.lowest_watched_address.compare_exchange_strong(lowest, frame_pointer);
}

}  // namespace cudalab::host
