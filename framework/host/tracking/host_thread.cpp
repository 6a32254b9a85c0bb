#include "framework/host/tracking/host_thread.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <span>

#include "framework/host/connection/connection.hpp"
#include "framework/host/memory/stack_frames.hpp"
#include "framework/host/tracking/call_stack.hpp"
#include "framework/host/tracking/ordering.hpp"

namespace cudalab::host {
namespace {

constexpr std::uint64_t kAccessesPerNanosecond = 2;

std::atomic<protocol::ThreadId> last_thread_id = protocol::kCallbackThread;
std::atomic<std::uint64_t> running_thread_count = 1;

void send_state(protocol::ThreadId id, protocol::ThreadState::State state, protocol::CallSiteId site) {
  const protocol::ThreadState command{id, state};
  connection().send({protocol::ThreadState::kCode, this_thread().id, site}, {protocol::bytes_of(command)});
  connection().flush();
}

void end_thread(void* /*thread*/) {
  release(reinterpret_cast<const void*>(pthread_self()));
  const RuntimeScope scope;
  announce_thread_end(this_thread().id);
  remove_thread_stack();
  const stack_t none{.ss_flags = SS_DISABLE};
  sigaltstack(&none, nullptr);
  delete std::exchange(thread_local_state.thread, nullptr);
  thread_local_state.depth = 0;
}

/// A key's destructor runs after those of the program's thread_local objects, and also on pthread_exit.
pthread_key_t thread_end_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, end_thread);
    return made;
  }();
  return key;
}

void report_footprints(HostThread& thread) {
  constexpr std::size_t kRunsPerCommand = 1 << 16;
  std::vector<protocol::AccessRun> runs;
  for (const auto& [node, pending] : thread.touched) {
    pending->footprint.take({.site = call_site_of(*node),
                             .mode = static_cast<std::uint32_t>(pending->kind.mode),
                             .is_volatile = pending->kind.is_volatile},
                            runs);
    pending->is_listed = false;
  }
  thread.touched.clear();
  thread.recent_read_count = 0;
  const protocol::HostAccesses command;
  for (std::span<const protocol::AccessRun> rest = runs; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), kRunsPerCommand));
    connection().send({protocol::HostAccesses::kCode, thread.id}, {protocol::bytes_of(command), std::as_bytes(part)});
    rest = rest.subspan(part.size());
  }
  thread.active_since_epoch = true;
}

}  // namespace

protocol::ThreadId new_thread_id() { return ++last_thread_id; }

HostThread& begin_thread(protocol::ThreadId id) {
  const RuntimeScope scope;
  auto* thread = new HostThread;
  thread->id = id;
  thread->stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const stack_t stack{.ss_sp = thread->signal_stack.data(), .ss_size = thread->signal_stack.size()};
  sigaltstack(&stack, nullptr);
  pthread_setspecific(thread_end_key(), thread);
  thread_local_state.thread = thread;
  add_thread_stack();
  return *thread;
}

HostThread& adopt_thread() {
  const RuntimeScope scope;
  HostThread& thread = begin_thread(new_thread_id());
  expect_other_threads();
  announce_thread(thread.id);
  return thread;
}

std::uint64_t running_threads() { return running_thread_count; }

void announce_thread(protocol::ThreadId id) {
  ++running_thread_count;
  send_state(id, protocol::ThreadState::running, 0);
}

void announce_thread_end(protocol::ThreadId id) {
  --running_thread_count;
  send_state(id, protocol::ThreadState::ended, 0);
}

void report_state(protocol::ThreadState::State state, protocol::CallSiteId site) {
  const RuntimeScope scope;
  send_state(this_thread().id, state, site);
}

std::uint64_t unreported_ns(const HostThread& thread) {
  return thread_local_state.accesses / kAccessesPerNanosecond + thread.slept_ns;
}

void report_progress(HostThread& thread) {
  if (!thread.touched.empty()) report_footprints(thread);
  const protocol::Elapse command{unreported_ns(thread)};
  if (command.nanoseconds == 0) return;
  connection().send({protocol::Elapse::kCode, thread.id}, {protocol::bytes_of(command)});
  thread_local_state.accesses %= kAccessesPerNanosecond;
  thread.slept_ns = 0;
}

}  // namespace cudalab::host
