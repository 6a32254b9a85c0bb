#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "framework/trace/buffer.hpp"
#include "framework/trace/byte_set.hpp"
#include "framework/trace/counters.hpp"
#include "framework/trace/ids.hpp"
#include "framework/trace/kernel/bottleneck.hpp"
#include "framework/trace/kernel/library_record.hpp"
#include "framework/trace/kernel/residency.hpp"
#include "framework/trace/kernel/warp_request.hpp"
#include "framework/trace/source_line.hpp"

namespace cudalab {

enum class OpKind : std::uint8_t {
  // On a stream's track.
  kernel,
  copy,
  fill,
  callback,      ///< Host code in stream order. It is split into several operations where it meets a host thread.
  migration,     ///< A prefetch or attachment of managed memory. It takes its turn in the stream, and changes no data.
  event_record,  ///< `event` says which.
  event_wait,    ///< cudaStreamWaitEvent. It has no `event` dependency when the event had not been recorded.
  graph_launch,  ///< Precedes the graph's nodes.
  graph_end,     ///< Follows them all.
  condition,     ///< A conditional node reads its value. A loop does that before each lap, and once more at its end.
  // On a stream's track when asynchronous, else on the host thread's. `buffer` says which.
  allocate,
  release,
  // On a host thread's track.
  host_code,     ///< Accesses to memory that kernels can see, between two other operations.
  host_wait,     ///< Depends on all that it waited for. A blocking copy or free is one of these beside the work itself.
  not_ready,     ///< Queries that answered "not ready"; a polling loop's turns are one operation.
  thread_sync,   ///< One side of a thread's start, a join, a lock or an atomic hand-over.
  clock_read,    ///< The program read a host clock; reads in a row at one line are one operation.
  elapsed_time,  ///< cudaEventElapsedTime succeeded.
  marker,        ///< The program called a function that the lab supplied (`call` names it), or the lab's call returned.
};

/// Why one operation happens before another.
enum class Reason : std::uint8_t {
  stream_order,    ///< Also between the nodes that one stream gave to a capture.
  host_order,      ///< From a host thread's operation to its next one, or to one that it issues later.
  event,           ///< From an event_record to an event_wait; also between captured nodes that an event joined.
  default_stream,  ///< The legacy default stream against a blocking stream, either way.
  graph,           ///< An edge made by hand, or one from a graph_launch or to a graph_end.
  host_wait,
  thread_sync,
  unrelated_lock,  ///< Through a mutex that guards no work for the device, such as one that only protects a printf.
};
inline constexpr std::array kAllReasons{Reason::stream_order,   Reason::host_order,    Reason::event,
                                        Reason::default_stream, Reason::graph,         Reason::host_wait,
                                        Reason::thread_sync,    Reason::unrelated_lock};

struct Dependency {
  OpId on = 0;
  Reason reason = Reason::stream_order;
};

enum class AccessMode : std::uint8_t {
  read,
  write,
  atomic_read,   ///< An atomic load, or a volatile one that polls.
  atomic_write,  ///< Any atomic that writes, or a volatile store that signals.
};

constexpr bool writes(AccessMode mode) { return mode == AccessMode::write || mode == AccessMode::atomic_write; }
constexpr bool is_atomic(AccessMode mode) {
  return mode == AccessMode::atomic_read || mode == AccessMode::atomic_write;
}

/// The threads for which an access in one of the atomic modes is really atomic.
enum class AtomicScope : std::uint8_t {
  system,  ///< All threads of the host and the device: atomicAdd_system, and the host's own atomics.
  device,  ///< All threads of the device: atomicAdd.
  block,   ///< The threads of one block: atomicAdd_block.
  none,    ///< No thread. The access is only `volatile`, so it can carry a flag but cannot settle two stores.
};

struct Access {
  BufferId buffer = 0;
  AccessMode mode = AccessMode::read;
  ByteSet bytes;  ///< Offsets in the buffer.
  SourceLine at;  ///< The line that touched them, in host code; for a kernel, the first such line.
  /// The contents of `bytes`, in order. Kept only while a lab's function runs, and only where values pass between
  /// host and device: on the access that a copy reads for a download or writes for an upload, on a kernel's
  /// writes to memory that the host can see, and on host code's writes to the program's own buffers before a kernel.
  std::vector<std::byte> values;
  AtomicScope scope = AtomicScope::system;  ///< Only for the atomic modes. Each scope has an Access of its own.
  /// Of a `read`: each value only decided a branch, or was a guess for an atomicCAS, atomicMin or atomicMax.
  bool only_decides = false;
  bool polls = false;  ///< Of an `atomic_read`: the kernel reads this buffer in a loop, until a value changes.
};

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  /// Of a block or a grid: the threadIdx or blockIdx that has this linear number.
  Dim3 index_of(std::uint64_t linear) const {
    return {static_cast<std::uint32_t>(linear % x), static_cast<std::uint32_t>(linear / x % y),
            static_cast<std::uint32_t>(linear / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

struct KernelRecord {
  std::string name;  ///< As the student wrote it, with no parameter list.
  Dim3 grid, block;
  std::uint32_t shared_bytes = 0;  ///< Static and dynamic, for each block.
  bool fenced = false;             ///< It ran a fence, acquire or release of device or system scope.
  /// Set for a call of cuBLAS, cuRAND or cuFFT, which `name` then names. It has no shape and no counters.
  std::optional<LibraryRecord> library;
  Counters totals;
  std::vector<LineCounters> lines;
  std::uint64_t longest_warp = 0;     ///< Instructions of the warp that ran the most.
  std::uint64_t longest_wait = 0;     ///< Cycles that a warp slept or watched its clock, at most.
  std::uint64_t busiest_address = 0;  ///< Global atomics on the address that got the most, after warps merge theirs.
  std::uint64_t global_bytes = 0;     ///< Bytes of global memory that all threads' loads, stores and atomics moved.
  std::uint64_t busiest_thread_bytes = 0;  ///< The most of those bytes that one thread moved.
  std::uint64_t busiest_block_bytes = 0;   ///< The most of those bytes that one block moved.
  std::uint64_t repeated_store_bytes = 0;  ///< Stored with the value that another block had already stored there.
  /// For each line, the costliest request of a typical block. Only the first launch of a kernel has these.
  std::vector<WarpRequest> requests;
  Residency residency;
  Bottleneck bottleneck;  ///< The modelled clock fills it in.
};

/// The bytes of managed memory whose pages an operation had to move, or to make on a GPU because nothing had touched
/// them.
struct PageMoves {
  std::uint64_t to_device = 0, to_host = 0, created = 0;
};

/// The cudaMemcpyKind that the program passed.
enum class CopyDirection : std::uint8_t { inferred, host_to_host, host_to_device, device_to_host, device_to_device };

struct CopyRecord {
  MemoryKind from = MemoryKind::pageable;
  MemoryKind to = MemoryKind::device;
  CopyDirection stated = CopyDirection::inferred;
  /// The GPU whose own memory each side is. They are set only in a run that has several GPUs.
  std::optional<GpuId> from_gpu, to_gpu;
  bool through_host = false;  ///< A peer copy between two GPUs with no peer access.
};

enum class WaitKind : std::uint8_t { device, stream, event, query, copy, free };

struct TimerRecord {
  OpId start = 0, stop = 0;  ///< The two event_record operations.
  float milliseconds = 0;    ///< What the program was told.
};

struct Operation {
  OpKind kind = OpKind::marker;
  TrackId track = 0;   ///< For a graph's node, the stream that it was captured from, else the one it is launched on.
  TrackId issuer = 0;  ///< The host thread that made the call.
  std::uint32_t issued = 0;  ///< The number of its call. Calls are numbered in the order that the host made them.
  std::string call;          ///< Such as "cudaMemcpyAsync"; "launch" for <<<>>>.
  SourceLine at;
  bool in_toolkit = false;    ///< The call was made inside the toolkit's own headers, as by Thrust.
  bool asynchronous = false;  ///< The call was of the Async kind.

  /// The operations that it directly waited for, all earlier in the trace. Only these edges give order: being on the
  /// same track does not.
  std::vector<Dependency> after;
  std::vector<Access> accesses;

  double issued_us = 0, start_us = 0, end_us = 0;

  std::uint64_t bytes = 0;             ///< Of a copy or fill.
  CopyRecord copy;                     ///< Of a copy.
  WaitKind wait = WaitKind::device;    ///< Of a host_wait.
  TimerRecord timer;                   ///< Of an elapsed_time.
  std::optional<KernelRecord> kernel;  ///< Of a kernel.
  PageMoves pages;
  std::optional<ResourceId> event;
  std::optional<BufferId> buffer;
  std::optional<ResourceId> graph;  ///< The executable graph of a graph_launch, a graph_end or a node.
  std::int32_t memset_value = 0;    ///< Of a fill from cudaMemset: the `int` that the program passed.

  bool is_upload() const { return kind == OpKind::copy && on_host(copy.from) && !on_host(copy.to); }
  bool is_download() const { return kind == OpKind::copy && !on_host(copy.from) && on_host(copy.to); }
  /// From one GPU's memory to another's.
  bool is_peer_copy() const {
    return kind == OpKind::copy && copy.from_gpu && copy.to_gpu && copy.from_gpu != copy.to_gpu;
  }
  /// A kernel, copy or fill: what keeps the device busy.
  bool is_work() const { return kind == OpKind::kernel || kind == OpKind::copy || kind == OpKind::fill; }
  bool is_library_call() const { return kernel && kernel->library; }
  /// A kernel of the program's own.
  bool is_launch() const { return kernel && !kernel->library; }
  bool runs_on_host() const { return kind == OpKind::host_code || kind == OpKind::callback; }
};

}  // namespace cudalab
