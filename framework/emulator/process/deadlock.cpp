// The part of the Emulator that decides how long to wait for threads and kernels that may never go on.
#include <fmt/format.h>

#include "framework/emulator/server/emulator.hpp"

namespace cudalab::emulator {
namespace {

using namespace std::chrono_literals;
using protocol::ThreadState;

constexpr auto kRetryInterval = 1ms;
constexpr auto kWatchInterval = 100ms;
/// A callback that runs this long without a word is taken to be spinning on something that its issuer will do.
constexpr auto kLongestHold = 1s;
/// A thread that has been woken may need this long to say so on a busy machine.
constexpr auto kLongestSilence = 3s;
/// Parked kernels may take turns with each other, and each turn looks like no progress.
constexpr int kTurnsAmongKernels = 20'000;

}  // namespace

std::optional<std::chrono::milliseconds> Emulator::patience() {
  if (device_.scheduler.parked_kernels() > 0) return kRetryInterval;
  if (device_.scheduler.job_running() || all_threads_stuck(true)) return kWatchInterval;
  return std::nullopt;
}

/// While a callback runs its issuer stays in the call, so that a program with one thread does one thing at a time.
bool Emulator::callback_holds_calls() {
  return device_.scheduler.job_running() && job_time_ < kLongestHold &&
         device_.hosts.at(protocol::kCallbackThread).state == ThreadState::running;
}

bool Emulator::all_threads_stuck(bool count_blocked) {
  bool any = false;
  for (const auto& [id, thread] : device_.hosts.threads()) {
    if (thread.state == ThreadState::ended || (thread.runs_callbacks() && !device_.scheduler.job_running())) continue;
    const auto call = calls_.find(id);
    const bool stuck =
        call != calls_.end() ? !call->second.can_finish() : count_blocked && thread.state == ThreadState::blocked;
    if (!stuck) return false;
    any = true;
  }
  return any;
}

void Emulator::resolve_deadlock() {
  Scheduler& scheduler = device_.scheduler;
  while (all_threads_stuck(silence_ >= kLongestSilence)) {
    const std::size_t started = device_.journal.trace().operations.size(), parked = scheduler.parked_kernels();
    const auto moved = [&] {
      return device_.journal.trace().operations.size() != started || scheduler.parked_kernels() != parked;
    };
    for (int turn = 0; parked > 1 && turn < kTurnsAmongKernels && !moved(); ++turn) scheduler.retry_parked(false);
    if (!moved()) scheduler.retry_parked(true);
    if (!moved()) stop_deadlocked();
    silence_ = {};
    answer_calls();
  }
}

void Emulator::stop_deadlocked() {
  if (device_.scheduler.parked_kernels() > 0) {
    device_.scheduler.abandon_parked(true);
    throw RunStopped();
  }
  Finding finding{.kind = FindingKind::timeout,
                  .message = "the program is deadlocked: each of its threads waits for another",
                  .help = "release a lock before waiting for whatever needs it, and take locks in one order"};
  for (const auto& [id, thread] : device_.hosts.threads()) {
    if (const auto call = calls_.find(id); call != calls_.end()) {
      add_location(finding, call->second.origin.at, fmt::format("{} waits for a callback", call->second.subject));
    } else if (thread.state == ThreadState::blocked && (!thread.runs_callbacks() || device_.scheduler.job_running())) {
      add_location(finding, device_.sites.origin(thread.blocked_at).at,
                   thread.runs_callbacks() ? "the callback waits here" : "a thread waits here");
    }
  }
  if (const Operation* callback = device_.scheduler.running_callback()) {
    add_location(finding, callback->at, "the callback was queued here");
  }
  device_.journal.stop(std::move(finding));
}

}  // namespace cudalab::emulator
