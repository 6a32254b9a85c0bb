#include "framework/host/tracking/ordering.hpp"

#include <atomic>
#include <mutex>

#include "framework/host/connection/connection.hpp"

namespace cudalab::host {
namespace {

/// Less work than this is not worth a milestone just to pass the time on.
constexpr std::uint64_t kNotableWorkNs = 100'000;

struct SharedHandovers {
  std::mutex mutex;
  Handovers table;
};

SharedHandovers& handovers() {
  static auto* const instance = new SharedHandovers;
  return *instance;
}

std::atomic<bool> other_threads = false;
std::atomic<std::uint64_t> last_milestone = 0;

void send_sync(const HostThread& thread, std::uint64_t milestone, protocol::ThreadSync::Side side) {
  const protocol::ThreadSync command{milestone, side};
  connection().send({protocol::ThreadSync::kCode, thread.id, current_site()}, {protocol::bytes_of(command)});
}

void acquire_for(HostThread& thread, std::uint64_t object,
                 protocol::ThreadSync::Side side = protocol::ThreadSync::acquire) {
  const RuntimeScope scope;
  std::unique_lock lock(handovers().mutex);
  const std::vector<std::uint64_t> learned = handovers().table.acquire(thread.knowledge, object);
  lock.unlock();
  if (learned.empty()) return;
  report_progress(thread);
  for (const std::uint64_t milestone : learned) send_sync(thread, milestone, side);
}

}  // namespace

void expect_other_threads() { other_threads = true; }

bool has_other_threads() { return other_threads.load(std::memory_order_relaxed) && connection().is_open(); }

void release(const void* object) {
  if (!has_other_threads()) return;
  const RuntimeScope scope;
  HostThread& thread = this_thread();
  if (thread.polled_is_lock && thread.polled == reinterpret_cast<std::uintptr_t>(object)) {
    acquire_for(thread, std::exchange(thread.polled, 0), protocol::ThreadSync::acquire_unrelated);
  }
  settle_poll(thread);
  if (thread.has_news || !thread.touched.empty() || unreported_ns(thread) >= kNotableWorkNs) {
    report_progress(thread);
    const std::uint64_t milestone = ++last_milestone;
    send_sync(thread, milestone, protocol::ThreadSync::release);
    thread.knowledge.reach(milestone);
    thread.has_news = false;
  }
  const std::lock_guard lock(handovers().mutex);
  handovers().table.release(thread.knowledge, reinterpret_cast<std::uintptr_t>(object));
}

void acquire(const void* object) {
  if (has_other_threads()) acquire_for(this_thread(), reinterpret_cast<std::uintptr_t>(object));
}

void acquire_lock(const void* mutex) {
  if (!has_other_threads()) return;
  HostThread& thread = this_thread();
  settle_poll(thread);
  thread.polled = reinterpret_cast<std::uintptr_t>(mutex);
  thread.polled_is_lock = true;
}

void acquire_and_forget(const void* object) {
  if (!has_other_threads()) return;
  acquire(object);
  const RuntimeScope scope;
  const std::lock_guard lock(handovers().mutex);
  handovers().table.forget(reinterpret_cast<std::uintptr_t>(object));
}

void settle_poll(HostThread& thread) {
  thread.polled_is_lock = false;
  if (thread.polled != 0) acquire_for(thread, std::exchange(thread.polled, 0));
}

}  // namespace cudalab::host
