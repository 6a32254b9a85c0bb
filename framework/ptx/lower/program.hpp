#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "framework/ptx/arithmetic/arithmetic.hpp"
#include "framework/ptx/arithmetic/atomic.hpp"
#include "framework/ptx/cost/gpu_cost.hpp"
#include "framework/ptx/matrix/matrix.hpp"
#include "framework/ptx/module.hpp"
#include "framework/ptx/observer.hpp"

namespace cudalab::ptx {

constexpr std::uint32_t bytes_of(Storage storage) {
  return storage == Storage::predicate ? sizeof(LaneMask) : (storage == Storage::narrow ? 4 : 8) * kWarpSize;
}

constexpr OperandType type_of(Storage storage) {
  return {storage, static_cast<std::uint8_t>(storage == Storage::predicate ? 1 : storage == Storage::narrow ? 32 : 64)};
}

inline constexpr OperandType kPredicateType = type_of(Storage::predicate);
inline constexpr OperandType kNarrowType = type_of(Storage::narrow);
inline constexpr OperandType kWideType = type_of(Storage::wide);

struct Register {
  /// Virtual while a function is lowered, then dense in the program. It is 0 for every fixed register: the constants,
  /// kernel parameters and special registers, which no instruction writes.
  std::uint32_t number = 0;
  std::uint32_t offset = 0;  ///< In a warp's registers.
  Storage storage = Storage::narrow;
  std::uint8_t bits = 32;

  bool fixed() const { return number == 0; }
};

/// The fixed predicate at offset 0, which guards every instruction that has no guard of its own.
inline constexpr Register kAlways{.storage = Storage::predicate, .bits = 1};

enum class Op : std::uint8_t {
  arithmetic,
  load,    ///< Sources: the address.
  store,   ///< Sources: the address, then the elements.
  atomic,  ///< Sources: the address, then two values, of which only a cas needs the second.
  branch,
  exit,
  call,  ///< Sources: the function's address.
  leave,
  barrier,     ///< Sources: its number, the count of threads or 0, a predicate.
  collective,  ///< Sources: the member mask, then PTX's others.
  service,
  fail,
  label,  ///< Only until a function's blocks are put in order.
};

constexpr bool accesses_memory(Op op) { return op == Op::load || op == Op::store || op == Op::atomic; }
/// Whether an instruction can have a guard of its own. For any other, the guard becomes a branch over it.
constexpr bool takes_guard(Op op) { return op == Op::arithmetic || op == Op::branch || accesses_memory(op); }

enum class BarrierKind : std::uint8_t { sync, arrive, count, all, any };

enum class Collective : std::uint8_t {
  sync,
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  reduce_add,
  reduce_min_signed,
  reduce_min,
  reduce_max_signed,
  reduce_max,
  reduce_and,
  reduce_or,
  reduce_xor,
  vote_all,
  vote_any,
  vote_uniform,
  ballot,
  match_any,
  match_all,
  elect,
};

constexpr bool is_shuffle(Collective kind) {
  using enum Collective;
  return kind == shuffle_up || kind == shuffle_down || kind == shuffle_butterfly || kind == shuffle_index;
}

constexpr bool is_reduction(Collective kind) {
  using enum Collective;
  return kind == reduce_add || kind == reduce_min_signed || kind == reduce_min || kind == reduce_max_signed ||
         kind == reduce_max || kind == reduce_and || kind == reduce_or || kind == reduce_xor;
}

/// Rare instructions that never branch or wait. They run outside the interpreter's main loop.
enum class Service : std::uint8_t {
  active_mask,
  fence,
  sleep,
  clock,
  timer,
  stack_allocate,
  stack_save,
  stack_restore,
  matrix,
  check_tile,    ///< Sources: a wmma tile's address and its stride in bytes, then what each must be a multiple of.
  folded_value,  ///< Copies a constant that stands for an unwritten value.
  commit_copies,
  wait_for_copies,   ///< Sources: how many of the newest groups may stay in flight.
  attach_copies,     ///< Sources: the mbarrier whose waiters will wait for the thread's copies.
  attach_bulk_copy,  ///< Likewise, for the bulk copy that the thread has just made.
  print,
  assert_failed,
  allocate,
  release,
  texture,  ///< See textures/operation.hpp, for this and the next.
  surface,
  probe,  ///< See probe.hpp. `target` is its number.
};

enum class CopyKind : std::uint8_t { none, async, bulk };

struct MemoryOperation {
  std::uint64_t displacement = 0;
  AccessKind kind = AccessKind::load;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  std::uint8_t element_bytes = 0;
  std::uint8_t width = 0;
  std::uint32_t used_bytes = 0;
  bool shared = false;  ///< The address is a shared one, not a generic one.
  bool is_signed = false;
  bool is_float = false;
  bool parameter = false;  ///< Passes a function's argument or result, which hardware keeps in registers.
  bool polls = false;
  bool spins = false;  ///< It is in a polling loop that does no work, and that only another thread can end.
  bool counts = false, result_used = false;  ///< As in WarpAccess.
  bool may_repeat = false;                   ///< A read that a thread could spin on.
  bool compares = false;                     ///< An atomic compare-and-swap.
  bool exchanges = false;                    ///< As in WarpAccess, like the next three.
  Caching caching = Caching::normal;
  ValueUse value_use = ValueUse::data;
  std::uint8_t extern_array = 0;
  CopyKind copy = CopyKind::none;  ///< Of the store of a cp.async or a cp.async.bulk.
  bool local = false;              ///< The instruction names the local state space.
  bool loads_callee = false;       ///< A load of the function pointer for a call.
  bool is_texel = false;           ///< A load that a texture fetch makes.
  std::uint16_t work_number = 0;   ///< One more than an index into Program::work_after_barriers, or 0.
  AtomicCombine in_global = nullptr, in_shared = nullptr;
};

struct alignas(64) Instruction {
  LaneFunction run = nullptr;
  Operands operands{};
  Register guard = kAlways;
  LaneMask guard_flip = 0;
  std::uint32_t target = 0;  ///< A branch's site, or an index into the program's calls, matrices or failures.
  Op op = Op::arithmetic;

  BarrierKind barrier = BarrierKind::sync;
  Collective collective = Collective::sync;
  Service service = Service::fence;
  TaintRule taint;
  Cost cost = Cost::simple;
  bool is_copy = false;
  bool selects = false;             ///< It is a selp.
  bool counted = false;             ///< One PTX instruction may become several, and counts as one.
  std::uint8_t float_products = 0;  ///< That its PTX instruction makes in each thread.
  bool in_toolkit = false;
  bool in_library = false;      ///< In CUB, Thrust or the like. An intrinsic such as atomicAdd is only in the toolkit.
  bool calls_math = false;      ///< A call of one of the maths library's own functions, which only compute.
  bool result_escapes = false;  ///< Another basic block may read its result.
  /// Of a branch whose two ways only compute values: where they meet again. Otherwise 0.
  Site join = 0;
  /// Of a barrier: the site of the first that the compiler made from the same call, as when it unrolls a loop.
  Site first_copy = 0;
  /// Of a barrier that PTX calls aligned, such as __syncthreads(): a warp's live lanes must all run this instruction.
  bool needs_whole_warp = false;
  Site site = 0;
  std::uint32_t line = 0;      ///< In Program::lines.
  std::uint32_t location = 0;  ///< In the module's locations.
  std::uint32_t gpu_cost = 0;  ///< In Program::gpu_costs.
  MemoryOperation memory;
  std::vector<Register> destinations, sources;

  bool guarded() const { return !guard.fixed() || guard.offset != kAlways.offset || guard_flip != 0; }
};

/// Where a function's results and parameters lie in its frame, which is in local memory.
struct Signature {
  std::vector<Parameter> results, parameters;
};

struct Routine {
  Site entry = 0;
  Signature signature;
  std::uint32_t frame_bytes = 0, frame_alignment = 16;
  std::uint32_t local_bytes = 0;      ///< The part of the frame that holds local variables.
  std::uint32_t gpu_frame_bytes = 0;  ///< The least that one recursive call takes of a GPU's stack.
  Register frame;                     ///< Holds address::frame of where the frame starts.
  std::vector<Register> registers;
  std::vector<Register> unassigned;  ///< Those that some path reads before any writes them.
};

struct Failure {
  FaultKind kind = FaultKind::unsupported;
  std::string detail;
};

enum class SpecialRegister : std::uint8_t {
  thread_index,
  block_size,
  block_index,
  grid_size,
  warp_index,
  multiprocessor,
  multiprocessors,
  dynamic_shared_bytes,
  total_shared_bytes,
  workspace_high,
  workspace_low,
};

struct SpecialInput {
  Register to;
  SpecialRegister what = SpecialRegister::thread_index;
  unsigned axis = 0;
};

struct ParameterInput {
  Register to;
  std::uint32_t offset = 0, bytes = 0;
  bool is_signed = false;
};

/// What an access's address was computed from.
struct AddressSlice {
  std::vector<Site> products;   ///< 32-bit multiplications and shifts. Their operands keep their registers.
  std::vector<Register> bases;  ///< 64-bit fixed registers, one of which is probably the pointer.
};

/// A kernel and all that it can call, ready to run. Code is ordered so that lanes reconverge when the lowest site runs
/// first: a block follows all that lead to it, and a loop's exits follow the whole loop.
struct Program {
  std::vector<Instruction> code;
  std::vector<Routine> routines;                      ///< The kernel first.
  std::map<std::uint64_t, std::uint32_t> routine_at;  ///< By a function's address.
  std::vector<Signature> calls;                       ///< In the caller's frame.
  std::vector<MatrixOperation> matrices;
  std::vector<Failure> failures;
  std::vector<SourceLine> lines{SourceLine{}};
  std::vector<GpuCost> gpu_costs{GpuCost{}};  ///< One for each PTX statement, after one for code that has none.

  std::vector<std::byte> constants;  ///< The start of every warp's registers, which holds the fixed ones.
  std::vector<SpecialInput> specials;
  std::vector<ParameterInput> parameters;
  std::uint32_t register_bytes = 0;
  std::uint32_t register_count = 1;

  std::map<Site, AddressSlice> address_slices;
  /// Stores and atomics that come after some barrier, and that a thread can reach without passing it.
  std::vector<Site> work_after_barriers;
  std::map<Site, std::vector<std::uint16_t>> work_skipping;  ///< By barrier: the `work_number` of each such access.

  /// The 64-bit fixed registers that addresses of stores and atomics are computed from, outside shared and local
  /// memory.
  std::vector<Register> store_bases;
  bool stores_anywhere = false;  ///< Such an address may also come from elsewhere, such as a pointer in memory.

  bool has_fences = false;  ///< Some instruction is a fence, or an access that releases.
  /// The student's lines for an Instruction::location: the innermost first, then each call that it was inlined into.
  std::function<std::vector<SourceLine>(std::uint32_t)> inlined_lines;

  std::vector<Object> shared_objects;  ///< The last is the dynamic one, of no size yet.
  std::vector<Object> local_objects;
  std::vector<std::string> extern_shared_names;
};

}  // namespace cudalab::ptx
