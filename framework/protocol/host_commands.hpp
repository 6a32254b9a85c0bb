#pragma once

#include <cstdint>

#include "framework/protocol/frame.hpp"

/// The commands that describe host code. The emulator trusts no field, so enumerations from other components are sent
/// as plain numbers and checked on arrival.
namespace cudalab::protocol {

/// Defines the header's call site, which is the next unused one. Payload: its frames, as std::uint64_t, for SourceMap.
struct DefineCallSite {
  static constexpr Code kCode = Code::define_call_site;
  static constexpr bool kAnswered = false;
};

/// `count` ranges of `length` bytes, each `stride` after the last, that one site touched.
struct AccessRun {
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 0;
  std::uint64_t count = 1;
  CallSiteId site = 0;
  std::uint32_t mode = 0;         ///< An AccessMode.
  std::uint64_t is_volatile = 0;  ///< 1 when an atomic mode stands for a `volatile` access, and not for an atomic.
};

/// Payload: AccessRuns in any order, in the host window or in registered memory. Commands in a row are one operation.
struct HostAccesses {
  static constexpr Code kCode = Code::host_accesses;
  static constexpr bool kAnswered = false;
};

/// The thread worked or slept for this long.
struct Elapse {
  static constexpr Code kCode = Code::elapse;
  static constexpr bool kAnswered = false;
  std::uint64_t nanoseconds = 0;
};

/// Answered with the thread's modelled nanoseconds. Reads in a row take longer and longer, so a loop on the clock ends.
struct ReadClock {
  static constexpr Code kCode = Code::read_clock;
  static constexpr bool kAnswered = true;
  std::uint32_t recorded = 1;  ///< 0 for `time` and the runtime's own reads, which leave no operation and take no time.
};

/// An acquire comes after the latest release of its object. A thread's start, its join, a lock and an atomic
/// hand-over are all such pairs. Only the acquire leaves an operation, and only if the other thread has any.
struct ThreadSync {
  static constexpr Code kCode = Code::thread_sync;
  static constexpr bool kAnswered = false;
  enum Side : std::uint64_t { release, acquire, acquire_unrelated };  ///< See Reason::unrelated_lock.
  std::uint64_t object = 0;
  Side side = release;
};

/// Must be flushed at once. A call that starts a callback is answered when the callback ends or is `blocked`, or
/// failing both after a real second. When every thread has long been blocked or unanswered, that is a deadlock.
struct ThreadState {
  static constexpr Code kCode = Code::thread_state;
  static constexpr bool kAnswered = false;
  enum State : std::uint32_t {
    running,  ///< Also sent by the parent of a new thread, before it starts.
    blocked,  ///< In a wait for another thread that has no deadline.
    waiting,  ///< In one that has.
    ended,
  };
  ThreadId thread = kMainThread;
  State state = running;
};

/// Retries parked kernels, for a host that spins on their memory. Also the way to wait until a batch has been handled.
struct Poll {
  static constexpr Code kCode = Code::poll;
  static constexpr bool kAnswered = true;
};

/// What the emulator asks of the callback thread, one at a time. See host/cuda/jobs.hpp.
struct Job {
  enum Kind : std::uint64_t {
    host_function,    ///< function(argument)
    stream_callback,  ///< function(stream, status, argument)
    read_memory,      ///< A graph's pageable copy: the bytes at `argument` go back with JobDone.
    write_memory,     ///< The bytes that follow this struct go to `argument`.
  };
  Kind kind = host_function;
  std::uint64_t function = 0, argument = 0, stream = 0, status = 0;
  std::uint64_t width = 0, height = 0, depth = 0, pitch = 0, slice_pitch = 0;
};

/// Must be flushed at once. Payload: the bytes of a read_memory.
struct JobDone {
  static constexpr Code kCode = Code::job_done;
  static constexpr bool kAnswered = false;
};

/// Makes a lab's argument, before BeginCall, leaving no operation. Payload: the name, then for device memory its
/// contents. Answered with the address. host/cuda/host_memory.hpp maps pinned and managed memory.
struct Provide {
  static constexpr Code kCode = Code::provide;
  static constexpr bool kAnswered = true;
  std::uint32_t kind = 0;  ///< A MemoryKind: device, pinned, managed or pageable.
  std::uint32_t written = 1;
  std::uint64_t size = 0;
  std::uint64_t name_size = 0;
  std::uint64_t address = 0;  ///< Of a pageable array, which the program has allocated itself.
};

/// The lab's function is about to be called. The trace's times count from here.
struct BeginCall {
  static constexpr Code kCode = Code::begin_call;
  static constexpr bool kAnswered = false;
};

/// The program called a function that the lab supplied. Payload: the argument's name. A marker takes no time.
struct Marker {
  static constexpr Code kCode = Code::marker;
  static constexpr bool kAnswered = false;
};

/// The lab's function has returned. Answered once the device is idle, which is not recorded as a wait.
struct EndCall {
  static constexpr Code kCode = Code::end_call;
  static constexpr bool kAnswered = true;
};

/// After EndCall: answered with the contents of a provided buffer, or with nothing if the program freed it.
struct Fetch {
  static constexpr Code kCode = Code::fetch;
  static constexpr bool kAnswered = true;
  std::uint64_t address = 0;
};

/// Sent just before a Copy whose source in host memory holds unwritten bytes, so that they stay unwritten in its
/// destination. Payload: their HostRangeStates.
struct DeclareUnwritten {
  static constexpr Code kCode = Code::declare_unwritten;
  static constexpr bool kAnswered = false;
};

/// With no payload: host code at the header's site read `size` unwritten bytes that have this tag. After EndCall, with
/// an argument's name as the payload: that host array ends up holding them, `offset` bytes from its start.
struct UseUnwritten {
  static constexpr Code kCode = Code::use_unwritten;
  static constexpr bool kAnswered = false;
  std::uint64_t tag = 0;  ///< From a HostRangeState.
  std::uint64_t offset = 0, size = 0;
};

/// A mistake that the student's process found in its own memory, at the header's call site. Payload: the message, the
/// note for that line, and the help, with a newline between them.
struct HostFinding {
  static constexpr Code kCode = Code::host_finding;
  static constexpr bool kAnswered = false;
  std::uint64_t kind = 0;                     ///< A FindingKind, as for Stop.
  CallSiteId allocated_at = 0, freed_at = 0;  ///< Of the memory, where known.
  std::uint64_t ends_run = 0;                 ///< 1 to close the socket, as Stop does.
};

/// Ends the run with a finding at the header's site; the socket's closing is the only answer. Payload: the message,
/// and optionally a newline and the help. For `unsupported` it is the feature's name alone. A crash at a device
/// address, or in freed pinned memory, is reported as that instead.
struct Stop {
  static constexpr Code kCode = Code::stop;
  static constexpr bool kAnswered = true;
  std::uint64_t kind = 0;     ///< A FindingKind that is an error, `unsupported` or `interrupted`.
  std::uint64_t address = 0;  ///< That faulted, if any.
};

/// The last command, sent after the program's destructors have run; the socket's closing is the only answer.
struct Exit {
  static constexpr Code kCode = Code::exit;
  static constexpr bool kAnswered = true;
  std::int32_t code = 0;
  std::uint32_t from_main = 0;  ///< 1 when main returned, and 0 when the program called exit.
};

}  // namespace cudalab::protocol
