#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "framework/emulator/calls/call.hpp"
#include "framework/emulator/device.hpp"
#include "framework/protocol/session.hpp"

namespace cudalab::emulator {

struct Answer {
  protocol::Reply reply;
  std::string printed;
  std::vector<std::byte> payload;
};

/// Takes the commands of the student's process, and gives its answers and at last the report. It does no input or
/// output itself, and nothing that it is sent can make it throw.
class Emulator {
 public:
  explicit Emulator(Configuration configuration);

  /// The most bytes that a command can rightly have.
  std::uint64_t largest_command() const { return largest_command_; }
  void handle(const protocol::CommandHeader& header, protocol::Bytes body);
  /// Ends the run because the process sent what is no command.
  void reject(std::string_view why);

  /// How long to wait for a command before calling `wake`, or nothing to wait for ever.
  std::optional<std::chrono::milliseconds> patience();
  /// `patience` has passed with no command: parked kernels are retried, and a deadlock is noticed.
  void wake();

  std::vector<Answer> take_answers() { return std::exchange(answers_, {}); }
  bool over() const { return report_.stopped || report_.exit_code; }
  protocol::Report finish();

 private:
  template <class Action>
  void guarded(Action action);
  void dispatch(const protocol::CommandHeader& header, protocol::Reader body);
  void describe_host(const protocol::CommandHeader& header, HostThread& thread, protocol::Reader body);
  Call& open_call(HostThread& thread, const Origin& origin);
  void provide(Call& call, protocol::Reader body);
  void begin_call(const HostThread& thread);
  void end_call(Call& call);
  void fetch(Call& call, std::uint64_t address);
  [[noreturn]] void stop(const SourceLine& at, protocol::Reader body);

  void advance();
  std::string take_printed();
  void answer_calls();
  bool callback_holds_calls();
  bool all_threads_stuck(bool count_blocked);
  void resolve_deadlock();
  [[noreturn]] void stop_deadlocked();

  bool lab_;
  bool drop_kernel_printf_;
  std::uint64_t largest_command_;
  Device device_;
  std::map<protocol::ThreadId, Call> calls_;  ///< Unanswered.
  std::vector<Answer> answers_;
  protocol::Report report_;

  bool call_begun_ = false;
  bool clean_exit_ = false;
  double begin_us_ = 0;
  std::optional<double> end_us_;
  std::chrono::milliseconds silence_{0};
  std::chrono::milliseconds job_time_{0};
};

}  // namespace cudalab::emulator
