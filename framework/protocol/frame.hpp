#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

/// What passes over the stream socket between the student's process and the emulator. Each direction carries a sequence
/// of frames: a header, a plain struct, and a payload. Both ends come from one build, so nothing here is a stored
/// format.
namespace cudalab::protocol {

/// The student's process numbers its threads, and never uses a number twice.
using ThreadId = std::uint32_t;
inline constexpr ThreadId kMainThread = 0;
inline constexpr ThreadId kCallbackThread = 1;  ///< The runtime's own, which does each Job.

/// A call stack of the program, defined by DefineCallSite. The numbers start at 1, and 0 means none.
using CallSiteId = std::uint32_t;

/// The size of the sparse, sealed memory file that both processes hold. Pinned, managed and registered memory lies in
/// it at the offset that equals its address in the student's process.
inline constexpr std::uint64_t kSharedFileBytes = std::uint64_t{1} << 48;

using Bytes = std::span<const std::byte>;

template <class Plain>
Bytes bytes_of(const Plain& value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return std::as_bytes(std::span(&value, 1));
}

/// Each command's struct names its code as `kCode`, and says in `kAnswered` whether it gets a Reply. A thread sends
/// nothing while it waits for one, and other threads go on. The rest may be batched.
enum class Code : std::uint32_t {
  define_call_site,
  host_accesses,
  elapse,
  read_clock,
  thread_sync,
  thread_state,
  poll,
  job_done,
  provide,
  begin_call,
  marker,
  end_call,
  fetch,
  declare_unwritten,
  use_unwritten,
  host_finding,
  stop,
  exit,
  api_call,
};

/// Followed by `size` bytes: the command's struct (sizeof, so one byte for an empty one) and then its payload.
struct CommandHeader {
  Code code = Code::poll;
  ThreadId thread = kMainThread;
  CallSiteId site = 0;
  std::uint32_t reserved = 0;
  std::uint64_t size = 0;
};

/// Says whether some bytes of host memory (pageable, pinned, managed or registered) now hold unwritten device bytes.
struct HostRangeState {
  std::uint64_t address = 0, size = 0;
  /// 0 when the bytes are written. Otherwise the emulator's number for where the unwritten bytes came from.
  std::uint64_t tag = 0;
};

/// The one frame that the emulator sends. It is followed by `printed_size` bytes that kernels printed, which go to the
/// program's standard output at once; then by `state_count` HostRangeStates, to be applied in order; and then by
/// `payload_size` bytes. The socket closes when the run is over or stopped: the process then flushes its output and
/// ends.
struct Reply {
  ThreadId thread = kMainThread;
  /// 1 when this answers no command, and its payload is a Job for the callback thread.
  std::uint32_t is_job = 0;
  std::int32_t status = 0;  ///< A cudaError_t.
  /// 1 while a kernel is parked. The emulator retries it every millisecond by itself; Poll does so sooner.
  std::uint32_t parked = 0;
  std::uint64_t value = 0;
  std::uint64_t printed_size = 0;
  std::uint64_t state_count = 0;
  std::uint64_t payload_size = 0;
};

}  // namespace cudalab::protocol
