#include "framework/emulator/process/host_threads.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::emulator {
namespace {

constexpr double kClockReadUs = 0.03;

/// After this many reads the program is taken to be waiting on the clock, and each read then skips a share of the time
/// that it has waited so far.
constexpr std::uint32_t kPlainClockReads = 1000;
constexpr double kSkippedShare = 0.01;

}  // namespace

HostThreads::HostThreads(Journal& journal) : journal_(journal) {
  at(protocol::kMainThread).track = journal_.add_track(TrackKind::host_thread);
}

HostThread& HostThreads::at(protocol::ThreadId id) {
  journal_.check_count(threads_.size(), Counted::threads, {});
  return threads_.try_emplace(id, HostThread{id}).first->second;
}

double HostThreads::latest_us() const {
  double latest = 0;
  for (const auto& entry : threads_) latest = std::max(latest, entry.second.now_us);
  return latest;
}

Operation HostThreads::issue(HostThread& thread, const CallSite& site, std::uint32_t call) {
  if (!thread.track) thread.track = journal_.add_track(TrackKind::host_thread);
  Operation operation;
  operation.track = operation.issuer = *thread.track;
  operation.issued = call;
  operation.call = site.call;
  operation.at = site.at;
  operation.in_toolkit = site.in_toolkit;
  operation.issued_us = operation.start_us = operation.end_us = thread.now_us;
  if (thread.last) operation.after.push_back({*thread.last, Reason::host_order});
  thread.last_is_open = false;
  return operation;
}

OpId HostThreads::record(HostThread& thread, Operation operation) {
  operation.end_us = thread.now_us;
  thread.last = journal_.add(std::move(operation));
  thread.last_is_open = true;
  return *thread.last;
}

Operation HostThreads::own_operation(HostThread& thread, OpKind kind, const CallSite& site) {
  Operation operation = issue(thread, site, journal_.next_call());
  operation.kind = kind;
  return operation;
}

OpId HostThreads::host_code(HostThread& thread, const SourceLine& at) {
  if (thread.runs_callbacks()) {
    if (!thread.last_is_open) continue_callback(thread, std::nullopt);
  } else if (thread.last_is_open && journal_.operation(*thread.last).kind == OpKind::host_code) {
    journal_.operation(*thread.last).end_us = thread.now_us;
  } else {
    Operation operation = own_operation(thread, OpKind::host_code, {.at = at});
    const double free_since = thread.last ? journal_.operation(*thread.last).end_us : 0;
    operation.issued_us = operation.start_us = std::max(thread.own_code_since_us, free_since);
    record(thread, std::move(operation));
  }
  return *thread.last;
}

void HostThreads::add_marker(HostThread& thread, const CallSite& site) {
  if (!thread.runs_callbacks()) {
    record(thread, own_operation(thread, OpKind::marker, site));
    return;
  }
  // The marker goes between two pieces of the callback, on the callback's track.
  const OpId piece = host_code(thread, site.at);
  Operation operation = own_operation(thread, OpKind::marker, site);
  operation.issuer = journal_.operation(piece).issuer;
  operation.after = {{piece, Reason::stream_order}};
  journal_.add(std::move(operation));
}

void HostThreads::read_clock(HostThread& thread, const CallSite& site) {
  if (thread.clock_reads++ <= kPlainClockReads) thread.reading_clock_since_us = thread.now_us;
  thread.now_us += kClockReadUs + kSkippedShare * (thread.now_us - thread.reading_clock_since_us);
  if (thread.runs_callbacks()) return;
  Operation* last = thread.last_is_open ? &journal_.operation(*thread.last) : nullptr;
  if (last && last->kind == OpKind::clock_read && last->at == site.at) {
    last->end_us = thread.now_us;
  } else {
    record(thread, own_operation(thread, OpKind::clock_read, site));
  }
}

void HostThreads::release(HostThread& thread, std::uint64_t object) {
  releases_[object] = {thread.last, thread.now_us};
  thread.last_is_open = false;
}

void HostThreads::acquire(HostThread& thread, std::uint64_t object, Reason reason, const CallSite& site) {
  const auto found = releases_.find(object);
  if (found == releases_.end()) return;
  const Release release = found->second;
  thread.now_us = std::max(thread.now_us, release.at_us);
  if (!release.after || release.after == thread.last) return;
  if (thread.runs_callbacks()) {
    continue_callback(thread, release.after);
    return;
  }
  Operation operation = own_operation(thread, OpKind::thread_sync, site);
  operation.after.push_back({*release.after, reason});
  journal_.mark_awaited(record(thread, std::move(operation)));
}

void HostThreads::begin_callback(OpId operation) {
  HostThread& thread = at(protocol::kCallbackThread);
  thread.track = journal_.operation(operation).track;
  thread.now_us = journal_.operation(operation).end_us;
  thread.last = operation;
  thread.last_is_open = true;
  thread.clock_reads = 0;
}

void HostThreads::continue_callback(HostThread& thread, std::optional<OpId> acquired) {
  Operation& previous = journal_.operation(*thread.last);
  previous.end_us = thread.now_us;
  std::vector<Access> accesses = std::exchange(previous.accesses, {});
  Operation next = previous;
  previous.accesses = std::move(accesses);
  next.start_us = thread.now_us;
  next.after = {{*thread.last, Reason::stream_order}};
  if (acquired) next.after.push_back({*acquired, Reason::thread_sync});
  record(thread, std::move(next));
}

OpId HostThreads::end_callback() {
  HostThread& thread = at(protocol::kCallbackThread);
  const OpId last = *std::exchange(thread.last, std::nullopt);
  thread.last_is_open = false;
  journal_.operation(last).end_us = thread.now_us;
  return last;
}

}  // namespace cudalab::emulator
