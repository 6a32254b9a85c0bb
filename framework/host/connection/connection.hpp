#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <mutex>
#include <span>
#include <vector>

#include "framework/host/connection/client.hpp"
#include "framework/protocol/host_commands.hpp"

namespace cudalab::host {

/// The socket to the emulator, shared by all threads. Whichever thread is waiting reads the replies for all of them.
/// Sending allocates nothing, so a crash can be reported from a damaged heap. Call it inside a RuntimeScope.
class Connection {
 public:
  void open(int socket) { socket_ = socket; }
  bool is_open() const { return socket_ >= 0; }
  /// Closes the socket and sends nothing more. Later commands are dropped, and asks fail.
  void abandon();

  /// Adds a command to the batch. The header's size is filled in.
  void send(protocol::CommandHeader header, std::initializer_list<protocol::Bytes> parts);
  void flush();
  protocol::CallSiteId define_call_site(protocol::ThreadId thread, std::span<const std::uint64_t> frames);

  Answer ask(protocol::CommandHeader header, protocol::Bytes command, const Payload& payload);
  /// Sends the run's last command, and returns when the emulator has closed the socket.
  void ask_last(protocol::CommandHeader header, protocol::Bytes command);
  /// Waits for a frame whose payload is a protocol::Job.
  Answer next_job();

  /// Whether a kernel was parked at the last reply.
  bool has_parked_work() const { return parked_; }

 private:
  struct Waiter {
    protocol::ThreadId thread = 0;
    std::span<std::byte> destination;
    Answer answer;
    bool answered = false;
  };

  void append(protocol::CommandHeader header, std::initializer_list<protocol::Bytes> parts);
  void write_batch();
  void write_all(protocol::Bytes bytes);
  bool read_all(std::span<std::byte> bytes);
  /// False when the socket has closed.
  template <class Done>
  bool receive_until(Done done);
  bool receive_frame();
  [[noreturn]] void end_process();

  std::atomic<int> socket_ = -1;
  std::atomic<bool> parked_ = false;
  std::atomic<bool> exiting_ = false;

  std::recursive_mutex sending_;  ///< Recursive for a thread that crashes while it holds it.
  std::array<std::byte, 1 << 16> batch_;
  std::size_t batch_size_ = 0;
  protocol::CallSiteId sites_ = 0;

  std::mutex receiving_;
  std::condition_variable received_;
  bool has_reader_ = false;
  bool closed_ = false;
  std::vector<Waiter*> waiters_;
  std::deque<Answer> jobs_;
};

/// Never destroyed, since the program's threads and destructors may outlast ours.
Connection& connection();

/// Writes out what the program has printed, and ends the process.
[[noreturn]] void flush_and_exit();

}  // namespace cudalab::host
