#include "framework/host/tracking/ordering.hpp"

#include <atomic>
#include <mutex>

#include "framework/host/connection/connection.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/turns.hpp"

namespace cudalab::host {
namespace {

/// A thread that has only computed starts a new epoch after this long, so that the modelled clock of a thread that
/// waits for it moves on too.
constexpr std::uint64_t kNotableWorkNs = 100'000;

struct SharedSyncObjects {
  std::mutex mutex;
  SyncObjects table;
};

SharedSyncObjects& sync_objects() { return never_destroyed<SharedSyncObjects>(); }

std::atomic<bool> other_threads = false;
std::atomic<std::uint64_t> last_epoch = 0;

void send_sync(const HostThread& thread, std::uint64_t epoch, protocol::ThreadSync::Side side) {
  const protocol::ThreadSync command{epoch, side};
  connection().send({protocol::ThreadSync::kCode, thread.id, current_call_site()}, {protocol::bytes_of(command)});
}

void acquire_for(HostThread& thread, std::uint64_t object,
                 protocol::ThreadSync::Side side = protocol::ThreadSync::acquire) {
  take_turn();
  const RuntimeScope scope;
  std::unique_lock lock(sync_objects().mutex);
  const std::vector<std::uint64_t> learned = sync_objects().table.acquire(thread.clock, object);
  lock.unlock();
  if (learned.empty()) return;
  report_progress(thread);
  for (const std::uint64_t epoch : learned) send_sync(thread, epoch, side);
}

}  // namespace

void expect_other_threads() { other_threads = true; }

bool has_other_threads() { return other_threads.load(std::memory_order_relaxed) && connection().is_open(); }

void release(const void* object) {
  if (!has_other_threads()) return;
  take_turn();
  const RuntimeScope scope;
  HostThread& thread = this_thread();
  if (thread.pending_is_mutex && thread.pending_acquire == reinterpret_cast<std::uintptr_t>(object)) {
    acquire_for(thread, std::exchange(thread.pending_acquire, 0), protocol::ThreadSync::acquire_unrelated);
  }
  finish_pending_acquire(thread);
  if (thread.active_since_epoch || !thread.touched.empty() || unreported_ns(thread) >= kNotableWorkNs) {
    report_progress(thread);
    const std::uint64_t epoch = ++last_epoch;
    send_sync(thread, epoch, protocol::ThreadSync::release);
    thread.clock.advance(epoch);
    thread.active_since_epoch = false;
  }
  const std::lock_guard lock(sync_objects().mutex);
  sync_objects().table.release(thread.clock, reinterpret_cast<std::uintptr_t>(object));
}

void acquire(const void* object) {
  if (has_other_threads()) acquire_for(this_thread(), reinterpret_cast<std::uintptr_t>(object));
}

void acquire_lock(const void* mutex) {
  if (!has_other_threads()) return;
  HostThread& thread = this_thread();
  finish_pending_acquire(thread);
  thread.pending_acquire = reinterpret_cast<std::uintptr_t>(mutex);
  thread.pending_is_mutex = true;
}

void acquire_and_forget(const void* object) {
  acquire(object);
  forget(object);
}

void forget(const void* object) {
  if (!has_other_threads()) return;
  const RuntimeScope scope;
  const std::lock_guard lock(sync_objects().mutex);
  sync_objects().table.forget(reinterpret_cast<std::uintptr_t>(object));
}

void finish_pending_acquire(HostThread& thread) {
  thread.pending_is_mutex = false;
  if (thread.pending_acquire != 0) acquire_for(thread, std::exchange(thread.pending_acquire, 0));
}

}  // namespace cudalab::host
