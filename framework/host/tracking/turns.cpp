#include "framework/host/tracking/turns.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <optional>
#include <vector>

#include "framework/host/connection/connection.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/host/tracking/waits.hpp"

namespace cudalab::host {
namespace {

constexpr timespec kTick{0, 50'000'000};
constexpr int kTicksToRunAhead = 20, kTicksToLoseTurn = 200;

enum class RunAhead : std::uint8_t { never, if_kept_waiting };

/// Holds the lock of the queue, and changes it for one seat.
class TurnQueue {
 public:
  explicit TurnQueue(Seat& seat) : seat_(seat) {}
  TurnQueue(const TurnQueue&) = delete;
  TurnQueue& operator=(const TurnQueue&) = delete;
  ~TurnQueue() { errno = error_; }

  static inline constinit std::atomic<Seat*> holder = nullptr;
  /// It changes for as long as the threads make progress.
  static inline constinit std::atomic<std::uint64_t> steps = 0;

  void join(const std::function<bool()>* condition = nullptr) {
    seat_.condition = condition;
    if (!std::exchange(seat_.is_queued, true)) queue().push_back(&seat_);
  }

  void leave() {
    if (std::exchange(seat_.is_queued, false)) std::erase(queue(), &seat_);
    if (holder == &seat_) give_to(first_ready());
  }

  void take() {
    if (holder == &seat_) return;
    join();
    if (holder == nullptr) give_to(&seat_);
    wait(RunAhead::never);
  }

  /// For the holder. False if the turn stayed with it.
  bool pass(const std::function<bool()>* condition, RunAhead run_ahead) {
    join(condition);
    give_to(first_ready());
    const bool has_passed = holder != &seat_;
    wait(run_ahead);
    return has_passed;
  }

  /// The emulator knows of the wait, so a sleeping thread does not hide a deadlock of the others.
  void wait_for_invitation() {
    const auto is_invited = [&] { return seat_.is_queued || holder == &seat_; };
    std::optional<Waiting> blocked;
    while (!is_invited()) {
      if (sleep(blocked ? nullptr : &kTick)) unlocked([&] { blocked.emplace(protocol::ThreadState::blocked); });
    }
    if (blocked) unlocked([&] { blocked.reset(); });
    wait(RunAhead::never);
  }

 private:
  static std::vector<Seat*>& queue() { return never_destroyed<std::vector<Seat*>>(); }

  static bool is_ready(const Seat* seat) { return seat->condition == nullptr || (*seat->condition)(); }

  static Seat* first_ready() {
    const auto found = std::ranges::find_if(queue(), is_ready);
    return found == queue().end() ? nullptr : *found;
  }

  void give_to(Seat* next) {
    holder = next;
    ++steps;
    if (next == nullptr) return;
    next->is_queued = false;
    std::erase(queue(), next);
    ++next->wake_count;
    if (next != &seat_) syscall(SYS_futex, &next->wake_count, FUTEX_WAKE_PRIVATE, 1);
  }

  template <class Work>
  void unlocked(Work work) {
    lock_.unlock();
    work();
    lock_.lock();
  }

  /// True if the time ran out. A condition variable would go through our own replacements, and their modelled clock.
  bool sleep(const timespec* longest) {
    const std::uint32_t seen = seat_.wake_count;
    bool timed_out = false;
    unlocked([&] {
      timed_out = syscall(SYS_futex, &seat_.wake_count, FUTEX_WAIT_PRIVATE, seen, longest) != 0 && errno == ETIMEDOUT;
    });
    return timed_out;
  }

  /// For a holder that waits for an answer. This waits too while the emulator is busy, so that a long kernel does not
  /// count as a stuck holder.
  bool answer_needs_us() {
    const protocol::ThreadId id = this_thread().id;
    if (id == protocol::kCallbackThread) return true;
    bool is_parked = false;
    unlocked([&] {
      const protocol::Poll command;
      is_parked = connection().ask({protocol::Poll::kCode, id}, protocol::bytes_of(command), {}).reply.parked != 0;
    });
    return is_parked;
  }

  void wait(RunAhead run_ahead) {
    std::optional<Waiting> blocked;
    std::uint64_t seen = steps;
    const auto can_look = [&] { return holder != &seat_ && (holder == nullptr || !holder.load()->is_in_turn_scope); };
    for (int ticks = 0; holder != &seat_;) {
      if (!sleep(&kTick) || !can_look()) continue;
      if (is_ready(&seat_) == blocked.has_value()) {
        unlocked(
            [&] { blocked ? blocked.reset() : static_cast<void>(blocked.emplace(protocol::ThreadState::blocked)); });
        continue;
      }
      if (blocked) continue;
      const bool is_in_call = holder != nullptr && holder.load()->waits_for_answer;
      const bool is_needed = is_in_call && answer_needs_us();
      ticks = std::exchange(seen, steps) == steps ? ticks + 1 : 0;
      if (ticks == 0 || !can_look()) continue;
      if (is_needed || ticks >= kTicksToLoseTurn) {
        give_to(first_ready());
      } else if (run_ahead == RunAhead::if_kept_waiting && !is_in_call && ticks >= kTicksToRunAhead) {
        break;
      }
    }
    if (blocked) unlocked([&] { blocked.reset(); });
  }

  static inline constinit std::mutex mutex;

  int error_ = errno;
  RuntimeScope runtime_;
  std::unique_lock<std::mutex> lock_{mutex};
  Seat& seat_;
};

}  // namespace

void take_turn() {
  if (own_seat == nullptr) return;
  if (TurnQueue::holder.load(std::memory_order_acquire) != own_seat) return TurnQueue(*own_seat).take();
  TurnQueue::steps.store(TurnQueue::steps.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

bool pass_turn() {
  if (own_seat == nullptr) return false;
  TurnQueue queue(*own_seat);
  queue.take();
  return own_seat->keepers == 0 && queue.pass(nullptr, RunAhead::never);
}

void give_up_turn() {
  if (own_seat != nullptr && !own_seat->is_in_turn_scope) TurnQueue(*own_seat).leave();
}

Turn::Turn() : seat_(own_seat != nullptr ? *own_seat : guest_) {
  own_seat = &seat_;
  enter_scope();
}

Turn::Turn(Seat& seat) : seat_(seat) {
  own_seat = &seat_;
  TurnQueue queue(seat_);
  seat_.is_in_turn_scope = true;
  queue.wait_for_invitation();
}

Turn::~Turn() {
  leave_scope();
  if (&seat_ != &guest_) return;
  TurnQueue(seat_).leave();
  own_seat = nullptr;
}

void Turn::enter_scope() {
  TurnQueue queue(seat_);
  seat_.is_in_turn_scope = true;
  queue.take();
}

void Turn::leave_scope() {
  const TurnQueue queue(seat_);
  seat_.is_in_turn_scope = false;
}

void Turn::wait_until(const std::function<bool()>& condition) {
  if (!condition()) TurnQueue(seat_).pass(&condition, RunAhead::never);
}

void Turn::pass() { TurnQueue(seat_).pass(nullptr, RunAhead::never); }

void Turn::step_aside() { TurnQueue(seat_).pass(nullptr, RunAhead::if_kept_waiting); }

void Turn::sleep() {
  TurnQueue queue(seat_);
  queue.leave();
  queue.wait_for_invitation();
}

void Turn::invite(Seat& sleeping) { TurnQueue(sleeping).join(); }

}  // namespace cudalab::host
