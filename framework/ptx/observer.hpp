#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/memory/address_space.hpp"
#include "framework/ptx/lanes.hpp"
#include "framework/textures/texture.hpp"
#include "framework/trace/counters.hpp"

namespace cudalab::ptx {

/// The number of an instruction in a launch's code, which is also its program counter. They run from 0 with no gaps.
using Site = std::uint32_t;

struct WarpId {
  std::uint64_t block = 0;  ///< Linear in the grid.
  std::uint32_t slot = 0;   ///< Numbers the blocks that are running, from 0. A finished block's slot is used again.
  std::uint32_t warp = 0;   ///< In the block.
};

enum class Space : std::uint8_t { global, shared, local, constant };
enum class AccessKind : std::uint8_t { load, store, atomic };
enum class Ordering : std::uint8_t { weak, volatile_access, relaxed, acquire, release, acquire_release };
enum class Scope : std::uint8_t { block, device, system };

enum class Caching : std::uint8_t {
  normal,
  bypass,     ///< ld.cg and ld.cv, which do not use the multiprocessor's own cache.
  read_only,  ///< ld.global.nc, from `__ldg` or a `const __restrict__` pointer.
};

/// What a thread does with the value that it loads.
enum class ValueUse : std::uint8_t {
  data,
  data_and_branches,
  branches_only,
  branches_and_atomics,  ///< It is an operand of an atomic such as atomicMin or atomicCAS, and may decide branches.
};

/// A cp.async announces its store twice, because the bytes may arrive at any time between the two.
enum class AsyncCopy : std::uint8_t {
  none,
  started,  ///< The instruction is issued.
  landed,   ///< The same lanes wait for it. The bytes are in memory already, so `stored` equals `contents`.
};

/// A shared or local array.
struct Object {
  std::string name;  ///< As the student wrote it, where known.
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// The executor remembers this many shapes: see WarpAccess::shape. Those that it still uses differ modulo this number.
inline constexpr std::size_t kLiveShapes = 256;

/// Valid accesses of one instruction to one global allocation, or to the block's shared memory. They are announced
/// before they take effect; an instruction that spans allocations is announced once for each.
struct WarpAccess {
  Site site = 0;
  WarpId warp;
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  bool polls = false;      ///< A volatile or atomic read in a loop whose exit its value decides.
  bool counts = false;     ///< An atomic add, inc or dec.
  bool exchanges = false;  ///< An atomic whose new value does not depend on the old one.
  Caching caching = Caching::normal;
  ValueUse value_use = ValueUse::data;
  AsyncCopy copy = AsyncCopy::none;
  /// Where a kernel has several `extern __shared__` names: one more than the index, in
  /// Execution::extern_shared_names, of the name that the address came from. Otherwise, or if it is not certain, 0.
  std::uint8_t extern_array = 0;
  bool is_float = false;
  bool result_used = false;  ///< An atomic whose old value the thread reads.
  LaneMask lanes = 0;
  std::uint32_t width = 0;       ///< Bytes for each lane, a whole vector's.
  std::uint32_t used_bytes = 0;  ///< Bit i: byte i counts. A loaded element that is never used does not.
  const memory::Allocation* allocation = nullptr;  ///< Null in shared memory.
  const std::byte* contents = nullptr;             ///< Of the allocation or the shared memory, as yet unchanged.
  /// 32 offsets into `contents`. In shared memory they are as on hardware, with no guard gaps, so they give the bank.
  const std::uint64_t* offsets = nullptr;
  const std::byte* stored = nullptr;  ///< Of a store: lane i's bytes at i * width.
  /// In one execution, accesses with the same number other than 0 have the same `lanes`, `width` and `used_bytes`, and
  /// the same distances between their offsets.
  std::uint64_t shape = 0;
  /// False if no store in the kernel's code has an address that comes from a pointer to the allocation.
  bool expects_writes = true;
};

enum class FaultKind : std::uint8_t {
  out_of_bounds,
  use_after_free,
  invalid_pointer,
  double_free,
  foreign_free,  ///< Of memory that malloc in a kernel did not give.
  bad_call,      ///< Through a pointer that is no device function's.
  misaligned,
  uninitialized,
  absent_lane,       ///< A shuffle read a lane that took no part, and the value was used.
  outside_own_mask,  ///< A lane called a `_sync` function with a mask that leaves it out.
  copy_in_flight,    ///< A load read bytes that a cp.async may not have delivered yet, and the value was used.
  bad_tile,          ///< A wmma load or store breaks a rule: see TileProblem.
  no_texture,        ///< The handle is not that of a texture object or a surface object.
  destroyed_texture,
  texture_shape,  ///< The instruction is for another geometry than the object has.
  outside_surface,
  misaligned_surface,
  barrier_divergence,
  uneven_barrier_loop,  ///< Lanes of one warp wait at different copies of one barrier of the source.
  skipped_barrier,      ///< A thread went past a barrier that others wait at, and then wrote memory.
  stack_overflow,
  assertion,
  trap,
  deadlock,
  budget_spent,
  limit,
  unsupported,
};

/// Whether the fault only says that the launch stopped, so that an earlier fault or race may be its cause.
constexpr bool stops_launch(FaultKind kind) {
  using enum FaultKind;
  return kind == assertion || kind == trap || kind == deadlock || kind == budget_spent || kind == limit ||
         kind == unsupported;
}

/// Why the lane that a shuffle reads takes no part in it.
enum class Absence : std::uint8_t { outside_mask, exited, beyond_block };

enum class TileProblem : std::uint8_t {
  local_memory,
  partial_warp,
  lanes_differ,  ///< In the address or the stride.
  stride,
  address,
  documented_address,  ///< The address is not aligned as CUDA requires, but well enough for today's GPUs.
};

/// A 32-bit multiplication, on the way to an address, whose result does not fit in an int.
struct IndexOverflow {
  Site site = 0;
  std::int64_t exact = 0;
  std::int32_t wrapped = 0;
};

/// What a texture or surface instruction was doing when it had a fault.
struct TextureUse {
  bool is_surface = false;
  textures::Geometry expected{}, actual{};
  /// For outside_surface: the coordinate that is outside. Fault::offset is its value, and Fault::bound the size.
  std::uint8_t axis = 0;
};

/// What went wrong in one thread. A kind is announced at most once for each site and allocation.
struct Fault {
  FaultKind kind = FaultKind::trap;
  Site site = 0;  ///< For uninitialized, the first load of the unwritten bytes.
  /// For uninitialized and absent_lane, the use; for barrier_divergence, the other barrier; for skipped_barrier, the
  /// write after it; for copy_in_flight, the copy.
  Site other_site = 0;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;  ///< Linear in the block.
  std::uint32_t other_thread = 0;
  Space space = Space::global;
  AccessKind access = AccessKind::load;
  std::uint64_t address = 0;
  std::uint32_t width = 0;
  const memory::Allocation* allocation = nullptr;  ///< The one that was meant, if any.
  const Object* object = nullptr;                  ///< Likewise, in shared or local memory.
  std::int64_t offset = 0;                         ///< From the start of that allocation or object.
  bool wrapped = false;  ///< An unsigned index went below 0, and `offset` is as if it were signed.
  LaneMask mask = 0;     ///< For outside_own_mask; and for absent_lane, like the next two.
  unsigned source_lane = 0;
  Absence absence = Absence::outside_mask;
  TileProblem tile_problem = TileProblem::local_memory;
  TextureUse texture;
  /// For bad_tile, the stride in bytes and what it or the address must be a multiple of. For stack_overflow, the depth
  /// of calls and the stack's size.
  std::uint64_t amount = 0, bound = 0;
  std::optional<IndexOverflow> overflow;  ///< For out_of_bounds.
  bool loads_callee = false;   ///< The bad address is where a function pointer was to be read, as for a virtual call.
  bool is_fragment = false;    ///< For uninitialized: the variable is an operand of a matrix product.
  bool folded = false;         ///< For uninitialized: the compiler replaced the unwritten value with a constant NaN.
  bool reader_waited = false;  ///< For copy_in_flight: the reader waited for its own copies, but this is another's.
  std::string detail;          ///< The assertion, the limit, or the unsupported instruction.
  /// For uninitialized: the value was not used, but only stored in global memory, at `other_site`. This is no finding
  /// yet. The record must be given the finding that a later use will report.
  std::shared_ptr<memory::UnwrittenRead> stored_as;
  /// For uninitialized: an earlier launch made the bytes from unwritten values, which it read as this record says.
  std::shared_ptr<memory::UnwrittenRead> earlier_read;
};

class ProbedWarp;

/// Is told what a launch does, one warp instruction at a time. It changes nothing in the launch.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void block_started(std::uint64_t block, std::uint32_t slot) = 0;
  virtual void block_finished(std::uint32_t slot) = 0;
  /// Global, constant and shared memory only.
  virtual void accessed(const WarpAccess& access) = 0;
  /// Follows `accessed` for a global atomic that neither counts nor exchanges. These of its lanes changed memory.
  virtual void atomic_ran(const WarpAccess& /*access*/, LaneMask /*changed*/) {}
  /// A block's barrier let these threads go: a mask for each warp. `everyone` when they are all the live threads.
  virtual void barrier_passed(std::uint32_t slot, std::span<const LaneMask> threads, bool everyone) = 0;
  /// These lanes ran `bar.arrive`. They count towards the barrier, but go on without waiting for it.
  virtual void barrier_arrived(const WarpId& /*warp*/, LaneMask /*lanes*/, unsigned /*barrier*/, Site /*site*/) {}
  /// Called in place of barrier_passed when some threads ran `bar.arrive`. `arrived` holds those and `waited` together.
  virtual void named_barrier_passed(std::uint32_t slot, unsigned /*barrier*/, std::span<const LaneMask> /*waited*/,
                                    std::span<const LaneMask> arrived) {
    barrier_passed(slot, arrived, false);
  }
  /// __syncwarp, with the exited lanes that its mask names. Shuffles and votes order no memory, and are not announced.
  virtual void warp_synced(const WarpId& warp, LaneMask lanes, Site site) = 0;
  virtual void fenced(const WarpId& warp, LaneMask lanes, Scope scope, Site site) = 0;
  virtual void faulted(const Fault& fault) = 0;
  /// Only the debugger's code has probes: see probe.hpp.
  virtual void probed(const ProbedWarp& /*warp*/) {}
};

}  // namespace cudalab::ptx
