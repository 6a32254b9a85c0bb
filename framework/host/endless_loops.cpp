#include "framework/host/endless_loops.hpp"

#include <sys/time.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "framework/host/crashes.hpp"
#include "framework/host/libc/interposing.hpp"
#include "framework/host/process.hpp"

namespace cudalab::host {
namespace {

/// How long an overdue thread is watched, so that its loop completes at least one iteration.
constexpr int kTicksWatched = 100;

constinit thread_local std::atomic<int> overdue_ticks = 0;

/// The timer interrupts a different line on each run, but a report must be the same every time. So once time is up, we
/// watch the basic blocks that run, and keep the one with the highest address in the outermost frame. In unoptimised
/// code that is the loop's condition, if it has one.
struct LastBlock {
  std::pair<std::uintptr_t, std::uintptr_t> frame_and_address;
  CallStack stack;
};
constinit thread_local LastBlock last_block{};

[[gnu::noinline]] void note_block(const void* address) {
  const std::pair position{reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)),
                           reinterpret_cast<std::uintptr_t>(address)};
  if (position <= last_block.frame_and_address) return;
  const RuntimeScope scope;
  last_block = {position, unwound_stack()};
}

void on_processor_tick(int /*signal*/) {
  const int error = errno;
  const bool can_stop = !thread_local_state.in_runtime;
  const RuntimeScope scope;
  if (overdue_ticks++ == 0) last_block.stack = unwound_stack();  // An empty loop, or a library's, reports no blocks.
  if (can_stop) stop_if_overdue();
  errno = error;
}

}  // namespace

/// Code compiled with -fsanitize-coverage=trace-pc calls this at the start of each basic block.
extern "C" void __sanitizer_cov_trace_pc() {
  if (overdue_ticks > 0) note_block(CUDALAB_CALLER);
}

void catch_endless_loops(std::uint64_t seconds) {
  struct sigaction action {};
  action.sa_handler = on_processor_tick;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  const itimerval timer{.it_interval = {0, 1000}, .it_value = {static_cast<time_t>(seconds), 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void stop_if_overdue() {
  if (overdue_ticks < kTicksWatched) return;
  std::array<char, 200> text{};
  const auto seconds = static_cast<std::size_t>(options().run_seconds);
  std::snprintf(text.data(), text.size(),
                "host code was still running after %zu second%s, which is the limit `run_seconds`\n"
                "check that this loop's condition can become false",
                seconds, seconds == 1 ? "" : "s");
  stop_at(last_block.stack, FindingKind::timeout, text.data());
}

}  // namespace cudalab::host
