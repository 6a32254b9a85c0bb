#pragma once

#include <cerrno>
#include <cstdint>
#include <ctime>

#include "framework/protocol/host_commands.hpp"

namespace cudalab::host {

/// While one exists, the emulator knows that this thread waits for another. So it answers the call that started a
/// waiting callback, and can tell a deadlock.
class Waiting {
 public:
  explicit Waiting(protocol::ThreadState::State state);
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();
};

/// The end of a timed wait, which the program took from the modelled clock, and which Linux needs on a real one.
class Deadline {
 public:
  /// The calendar and the steady clock are decades apart, so the value shows which of them it is on.
  explicit Deadline(const timespec& modelled);

  /// As far ahead on CLOCK_MONOTONIC.
  const timespec* real() const { return &real_; }
  /// Moves the modelled clock on to it.
  void expire() const;

 private:
  std::uint64_t remaining_ns_ = 0;
  timespec real_{};
};

/// Runs `wait`, which gets the deadline on CLOCK_MONOTONIC and returns an errno value.
template <class Wait>
int wait_until(const timespec& modelled, Wait wait) {
  const Deadline deadline(modelled);
  const Waiting waiting(protocol::ThreadState::waiting);
  const int error = wait(deadline.real());
  if (error == ETIMEDOUT) deadline.expire();
  return error;
}

template <class Wait>
int wait_for_ever(Wait wait) {
  const Waiting waiting(protocol::ThreadState::blocked);
  return wait();
}

}  // namespace cudalab::host
