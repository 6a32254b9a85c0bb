#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "framework/protocol/frame.hpp"

/// The student's process as the CUDA API functions see it. All of it is safe to call from any thread. The runtime's
/// own calls of memcpy, locks and clocks are never taken for the program's.
namespace cudalab::host {

/// The bytes that travel with a command. If the program passed a bad pointer, it crashes at the line of its call.
struct Payload {
  protocol::Bytes first, second;  ///< Sent one after the other, uncopied.
  std::span<std::byte> answer;    ///< Gets the reply's payload, if that fits. Otherwise it is in the Answer.
};

struct Answer {
  protocol::Reply reply;
  std::vector<std::byte> payload;
  std::vector<protocol::HostRangeState> range_states;  ///< `ask` has applied them already.
};

/// The call stack from which the program entered the runtime on this thread.
protocol::CallSiteId current_call_site();

Answer ask_bytes(protocol::Code code, protocol::Bytes command, const Payload& payload, protocol::CallSiteId site);
void send_bytes(protocol::Code code, protocol::Bytes command, protocol::Bytes payload, protocol::CallSiteId site);

/// Sends what this thread has touched and the time that it has spent, then the command, and waits for the answer.
/// Prints what kernels printed. Ends the process when the emulator has stopped the run.
template <class Command>
Answer ask(const Command& command, const Payload& payload = {}, protocol::CallSiteId site = current_call_site()) {
  static_assert(Command::kAnswered);
  return ask_bytes(Command::kCode, protocol::bytes_of(command), payload, site);
}

/// The same for a command with no answer, which waits in the batch until the next ask.
template <class Command>
void send(const Command& command, protocol::Bytes payload = {}, protocol::CallSiteId site = current_call_site()) {
  static_assert(!Command::kAnswered);
  send_bytes(Command::kCode, protocol::bytes_of(command), payload, site);
}

/// The memory file of protocol::kSharedFileBytes. The device and host windows are reserved with PROT_NONE.
int shared_memory_descriptor();

/// Records host accesses to registered memory, from now until `unwatch`. The host window is always watched.
void watch(std::uint64_t address, std::uint64_t size);
void unwatch(std::uint64_t address);

/// Starts the thread that does each protocol::Job, unless it runs.
void start_callback_thread();

/// Ends the run, naming the CUDA feature that the program reached at the current site.
[[noreturn]] void unsupported(std::string_view name);

}  // namespace cudalab::host
