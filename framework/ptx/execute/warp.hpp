#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_set>
#include <vector>

#include "framework/ptx/execute/paths.hpp"
#include "framework/ptx/execute/registers.hpp"

namespace cudalab::ptx {

inline constexpr unsigned kMostWarps = 32;  ///< In a block.
inline constexpr unsigned kBarriers = 16;

/// Shared or local memory.
struct TaggedBytes {
  /// Lets a whole vector's tags be read where only its first elements are in bounds.
  static constexpr std::size_t kPadding = 32;
  static constexpr std::size_t kCostPerByte = 1 + sizeof(TaintTag);

  explicit TaggedBytes(std::size_t size = 0) : bytes(size + kPadding), tags(size + kPadding, kNeverWritten) {}

  void mark_never_written(std::size_t offset, std::size_t count) {
    constexpr std::size_t kChunk = 32;  // A loop of a known length is vectorised.
    TaintTag* next = tags.data() + offset;
    for (; count >= kChunk; count -= kChunk) next = std::fill_n(next, kChunk, kNeverWritten);
    std::fill_n(next, count, kNeverWritten);
  }

  std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, 64>> bytes;  ///< Aligned to a cache line.
  std::vector<TaintTag> tags;
};

struct SavedRegister {
  std::uint64_t value = 0;
  Taint taint;
};

/// A call that one thread is in.
struct Frame {
  Site call = 0;
  std::uint32_t routine = 0;
  std::uint32_t start = 0;  ///< In the thread's stack.
  std::uint32_t caller_top = 0;
  std::uint64_t recursive_bytes = 0;  ///< Of a GPU's stack, for the recursive calls up to and including this one.
  std::vector<SavedRegister> saved;   ///< The routine's registers, when an outer call of it is using them.
};

/// The local memory of a warp's threads: lane i's starts at i * stride.
struct Stacks {
  TaggedBytes memory;
  std::uint32_t stride = 0;
  std::array<std::uint32_t, kWarpSize> tops{};
  std::array<std::vector<Frame>, kWarpSize> frames;
};

/// What a warp has read while it may be waiting for another thread.
struct Polling {
  std::unordered_set<std::uint64_t> seen;
  std::uint32_t repeats = 0;  ///< Weighted, since the warp last stalled.
  bool only_waits = false;    ///< One of the repeats was in a loop that only another thread can end.
  bool repeating = false;     ///< The last read gave nothing new.
};

/// One lane's cp.async, whose bytes carry the `in_flight` tag until it is waited for. See async_copies.hpp.
struct CopyInFlight {
  Site site = 0;
  std::uint32_t offset = 0;  ///< In the block's shared memory.
  std::uint32_t group = 0;   ///< How many groups the thread had committed when it issued the copy.
  std::uint32_t thread = 0;
  std::uint32_t* unwritten = nullptr;  ///< As in Region.
  TaintTag in_flight = kWritten;
  std::array<TaintTag, 16> tags{};  ///< What the bytes will have once the copy has arrived.
};

/// One lane's copy, after whose start its warp has hardly read shared memory. See copy_overlap.hpp.
struct FreshCopy {
  static constexpr std::uint32_t kNoBarrier = ~0U;

  Site site = 0;
  std::uint32_t lane = 0, group = 0;
  std::uint32_t barrier = kNoBarrier;  ///< The offset of the mbarrier that it is attached to.
  std::uint64_t fresh_until = 0;       ///< A value of AsyncCopies::reads.
};

/// A warp's cp.async groups, and the copies that it has neither waited for nor attached to an mbarrier.
struct AsyncCopies {
  std::array<std::uint32_t, kWarpSize> committed{}, completed{};
  std::vector<CopyInFlight> pending;
  std::vector<FreshCopy> fresh;
  std::uint64_t reads = 0;          ///< The warp's requests to read shared memory, since its first copy.
  std::uint64_t reads_at_wait = 0;  ///< Their number when it last waited for copies.
};

struct Block;

struct Warp {
  explicit Warp(const Program& program) : registers(program.register_bytes), taints(program.register_count) {}

  std::uint32_t thread(unsigned lane) const { return id.warp * kWarpSize + lane; }

  Registers registers;
  Taints taints;
  WarpId id;
  Block* block = nullptr;
  LaneMask started = 0;
  std::uint64_t instructions = 0;
  std::uint64_t waited_cycles = 0;
  std::uint32_t clock_reads = 0;
  Paths paths;
  Polling polling;
  Stacks stacks;
  std::unique_ptr<AsyncCopies> copies;  ///< Null until the warp needs it.
};

struct Barrier {
  std::array<LaneMask, kMostWarps> arrived{};
  std::uint32_t whole_warps = 0;  ///< Bit i: all live threads of warp i have arrived.
  std::uint32_t expected = 0;     ///< Threads, or 0 for all.
  Site site = 0;                  ///< Of the first arrival, as is `thread`.
  std::uint32_t thread = 0;
  std::uint32_t true_votes = 0, false_votes = 0;
  std::array<LaneMask, kMostWarps> went_on{};  ///< The arrived threads that ran bar.arrive, and so do not wait.
  bool everyone_waits = true;                  ///< `went_on` is empty.
};

struct Block {
  std::uint64_t number = 0;
  std::array<std::uint32_t, 3> index{};
  std::uint32_t slot = 0;
  std::uint64_t instructions = 0;

  /// A warp has its state only from its first instruction to its last, so warps that never wait share one.
  std::array<Warp*, kMostWarps> warps{};
  std::array<LaneMask, kMostWarps> live{};
  std::uint32_t live_warps = 0;

  TaggedBytes shared;
  std::vector<std::uint32_t> unwritten;  ///< Bytes of each shared object.

  std::map<std::uint32_t, std::vector<CopyInFlight>> attached_copies;  ///< By the offset of their mbarrier.
  /// By an access's `work_number`: the threads that have run it since the last barrier.
  std::map<std::uint16_t, std::array<LaneMask, kMostWarps>> work_done;

  std::uint32_t barriers_in_use = 0;
  std::array<Barrier, kBarriers> barriers;
};

}  // namespace cudalab::ptx
