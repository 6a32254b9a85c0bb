#include "framework/host/libc/clocks.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "framework/host/connection/client.hpp"
#include "framework/host/connection/connection.hpp"
#include "framework/host/libc/interposing.hpp"
#include "framework/host/tracking/ordering.hpp"
#include "framework/host/tracking/waits.hpp"

namespace cudalab::host {
namespace {

constexpr std::uint64_t kSecond = 1'000'000'000;
constexpr std::uint64_t kStartOf2025 = 1'735'689'600 * kSecond;

/// What the clocks show when the program starts.
std::uint64_t calendar_start = kStartOf2025;
std::uint64_t uptime_start = 1000 * kSecond;

std::uint64_t start_of(clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI) return calendar_start;
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ? 0 : uptime_start;
}

/// A forked child keeps the real clocks.
timespec read_clock(clockid_t clock, const void* caller, protocol::ReadClock command = {}) {
  if (called_by_program(caller) && connection().is_open()) {
    return timespec_of(start_of(clock) + ask(command).reply.value);
  }
  timespec now{};
  CUDALAB_ORIGINAL(clock_gettime)(clock, &now);
  return now;
}

/// A sleep moves the modelled clock. It takes real time only if another thread or a callback may need that time.
void sleep_for(std::uint64_t nanoseconds, const void* caller) {
  const auto really_sleep = [&] {
    timespec rest = timespec_of(nanoseconds);
    while (CUDALAB_ORIGINAL(nanosleep)(&rest, &rest) != 0 && errno == EINTR) continue;
  };
  if (!called_by_program(caller)) return really_sleep();
  this_thread().slept_ns += nanoseconds;
  if (connection().has_parked_work()) ask(protocol::Poll{});
  if (running_threads() == 1 && !callback_in_progress()) return;
  const Waiting waiting(protocol::ThreadState::waiting);
  really_sleep();
}

bool is_valid(const timespec& time) {
  return time.tv_sec >= 0 && time.tv_nsec >= 0 && static_cast<std::uint64_t>(time.tv_nsec) < kSecond;
}

}  // namespace

void start_calendar_at_real_time() {
  const auto real = [](clockid_t clock) {
    timespec now{};
    CUDALAB_ORIGINAL(clock_gettime)(clock, &now);
    return nanoseconds_of(now);
  };
  calendar_start = real(CLOCK_REALTIME);
  uptime_start = real(CLOCK_MONOTONIC);  // Programs also take seeds and file names from std::chrono::steady_clock.
}

std::uint64_t nanoseconds_of(const timespec& time) {
  constexpr std::int64_t kMostSeconds = (std::int64_t{1} << 62) / kSecond;
  return time.tv_sec < 0 ? 0 : std::min<std::int64_t>(time.tv_sec, kMostSeconds) * kSecond + time.tv_nsec;
}

timespec timespec_of(std::uint64_t nanoseconds) {
  return {static_cast<time_t>(nanoseconds / kSecond), static_cast<long>(nanoseconds % kSecond)};
}

std::uint64_t nanoseconds_until(const timespec& time) {
  const std::uint64_t end = nanoseconds_of(time);
  const std::uint64_t start = end >= kStartOf2025 / 2 ? calendar_start : uptime_start;
  const std::uint64_t now = start + ask(protocol::ReadClock{.recorded = 0}, {}, 0).reply.value;
  return end - std::min(end, now);
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* now) noexcept {
  *now = read_clock(clock, CUDALAB_CALLER);
  return 0;
}

int timespec_get(timespec* now, int base) noexcept {
  *now = read_clock(CLOCK_REALTIME, CUDALAB_CALLER);
  return base;
}

int gettimeofday(timeval* now, void* /*zone*/) noexcept {
  const timespec exact = read_clock(CLOCK_REALTIME, CUDALAB_CALLER);
  *now = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

double omp_get_wtime() noexcept {
  return static_cast<double>(nanoseconds_of(read_clock(CLOCK_MONOTONIC, CUDALAB_CALLER))) / kSecond;
}

clock_t clock() noexcept {
  const std::uint64_t used = nanoseconds_of(read_clock(CLOCK_PROCESS_CPUTIME_ID, CUDALAB_CALLER));
  return static_cast<clock_t>(used / (kSecond / CLOCKS_PER_SEC));
}

// Nobody times a kernel in whole seconds, so this read is not recorded as a timer's. It still moves the clock, so that
// a loop which waits for the next second ends.
time_t time(time_t* copy) noexcept {
  constexpr std::uint64_t kReadNs = 20'000;
  const time_t now = read_clock(CLOCK_REALTIME, CUDALAB_CALLER, {.recorded = 0}).tv_sec;
  if (called_by_program(CUDALAB_CALLER)) this_thread().slept_ns += kReadNs;
  if (copy != nullptr) *copy = now;
  return now;
}

int clock_nanosleep(clockid_t /*clock*/, int flags, const timespec* time, timespec* /*rest*/) {
  if (!is_valid(*time)) return EINVAL;
  sleep_for((flags & TIMER_ABSTIME) != 0 ? nanoseconds_until(*time) : nanoseconds_of(*time), CUDALAB_CALLER);
  return 0;
}

int nanosleep(const timespec* span, timespec* /*rest*/) {
  if (!is_valid(*span)) {
    errno = EINVAL;
    return -1;
  }
  sleep_for(nanoseconds_of(*span), CUDALAB_CALLER);
  return 0;
}

int usleep(useconds_t microseconds) {
  sleep_for(std::uint64_t{microseconds} * 1000, CUDALAB_CALLER);
  return 0;
}

unsigned sleep(unsigned seconds) {
  sleep_for(seconds * kSecond, CUDALAB_CALLER);
  return 0;
}

}  // extern "C"

}  // namespace cudalab::host
