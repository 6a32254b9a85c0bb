#include "framework/ptx/execute/memory/access.hpp"

#include <bit>
#include <utility>

#include "framework/ptx/execute/memory/async_copies.hpp"
#include "framework/ptx/execute/memory/copy_overlap.hpp"
#include "framework/ptx/execute/memory/transfers.hpp"
#include "framework/ptx/execute/taint.hpp"
#include "framework/ptx/lower/addresses.hpp"
#include "framework/ptx/vector_width.hpp"

namespace cudalab::ptx {
namespace {

/// The bytes up to the last that counts.
unsigned used_extent(const MemoryOperation& memory) { return std::bit_width(memory.used_bytes); }

[[gnu::noinline]] bool perform(const LaneAccess& access) {
  const MemoryOperation& memory = access.memory();
  Block& block = *access.warp.block;
  if (memory.work_number != 0 && access.region.space != Space::local) {
    block.work_done[memory.work_number][access.warp.id.warp] |= access.lanes;
  }
  if (access.instruction.op == Op::atomic) {
    combine_taints(access);
    return combine_values(access);
  }
  if (access.instruction.op == Op::load) {
    if (memory.ordering != Ordering::weak && access.region.space == Space::shared && !block.attached_copies.empty())
      complete_attached_copies(access);
    announce_access(access);
    gather_elements(access.warp.registers, access.instruction, access.region.contents, loaded_lanes(access));
    load_taints(access);
  } else {
    store_values(access, false);
    store_taints(access);
    if (memory.copy != CopyKind::none) start_copy(access);
  }
  return false;
}

/// Each lane has its own bytes at one address of local memory, so this moves the offsets apart.
[[gnu::noinline]] bool perform_in_local(Context& context, Warp& warp, const Instruction& instruction,
                                        const Region& region, LaneMask lanes, std::uint64_t* offsets) {
  const std::uint64_t stride = region.lane_stride;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) offsets[lane] += lane * stride;
  context.sites[instruction.site].local_requests += !instruction.memory.parameter;
  return perform({context, warp, instruction, region, lanes, nullptr, offsets});
}

/// The access is skipped, and reads zeros. Code in the toolkit may read past the end of a range and discard the
/// value, so its fault is announced only if the value is used.
void skip_invalid_access(Context& context, Warp& warp, const Instruction& instruction, unsigned lane,
                         const Fault& fault) {
  const bool deferred = instruction.op == Op::load && instruction.in_toolkit &&
                        fault.kind == FaultKind::out_of_bounds && fault.space == Space::global;
  if (!deferred) context.announce(fault);
  const TaintTag tag =
      deferred ? computed_from(context, warp, instruction.site, lane, tag_for(context, fault)) : kWritten;
  for (const Register& result : instruction.destinations) {
    warp.registers.set(result, lane, 0);
    warp.taints.set(result, lane, {~0ULL, tag});
  }
}

/// For lanes in several regions, or in none.
[[gnu::noinline]] bool access_by_lane(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const MemoryOperation& memory = instruction.memory;
  bool changed = false;
  while (lanes != 0) {
    const unsigned first = first_lane(lanes);
    const std::uint64_t first_address = address_of(warp, instruction, first);
    const Region region = region_of(context, warp, instruction.site, first_address);
    const auto fits = [&](std::uint64_t at) { return at % memory.width == 0 && region.holds(at, used_extent(memory)); };
    if (!fits(first_address)) {
      skip_invalid_access(context, warp, instruction, first,
                          diagnose_invalid_access(context, warp, instruction, first, region, first_address));
      lanes &= lanes - 1;
      continue;
    }
    std::array<std::uint64_t, kWarpSize> offsets{};
    LaneMask together = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      const std::uint64_t at = address_of(warp, instruction, lane);
      together |= LaneMask{fits(at)} << lane;
      offsets[lane] = at - region.base;
    });
    changed |= region.space == Space::local
                   ? perform_in_local(context, warp, instruction, region, together, offsets.data())
                   : perform({context, warp, instruction, region, together, nullptr, offsets.data()});
    lanes &= ~together;
  }
  return changed;
}

/// Functions such as cos look up their coefficients with an index that they compute from the argument. That is part of
/// computing the result, and so it is no use of the argument.
bool reads_maths_table(Context& context, Warp& warp, const Instruction& instruction, unsigned lane) {
  const Region region = region_of(context, warp, instruction.site, address_of(warp, instruction, lane));
  return instruction.op == Op::load && is_maths_table(region);
}

[[gnu::noinline]] bool access_with_tainted_address(Context& context, Warp& warp, const Instruction& instruction,
                                                   LaneMask lanes) {
  const Register& address = instruction.sources[0];
  const LaneMask tainted = warp.taints.lanes(address) & lanes;
  if (!reads_maths_table(context, warp, instruction, first_lane(tainted))) {
    check_written(context, warp, instruction, address, lanes);
    return access_by_lane(context, warp, instruction, lanes);
  }
  const TaintTag tag = warp.taints.get(address, first_lane(tainted)).tag;
  access_by_lane(context, warp, instruction, lanes);
  for (const Register& result : instruction.destinations) {
    for_each_lane(tainted, [&](unsigned lane) { warp.taints.set(result, lane, {~0ULL, tag}); });
  }
  return false;
}

// In the templates below, `Address` is the type of the address register, and `Math` is as wide as the address space.

/// Sets the AccessState to this access. Returns false unless all lanes are valid and in one region.
template <class Address, class Math>
bool locate_lanes(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes, AccessState& state) {
  const MemoryOperation& memory = instruction.memory;
  const Address* const addresses = warp.registers.lanes<Address>(instruction.sources[0]);
  const Math first = addresses[first_lane(lanes)], at = first + memory.displacement;
  const std::uint64_t generic = sizeof(Math) == 4 ? address::kShared + at : at;
  const unsigned extent = used_extent(memory);
  const Region& region = state.region = region_of(context, warp, instruction.site, generic);
  if (!region.holds(generic, extent)) return false;
  const auto fits = [&](const Shape* shape) { return shape && shape->fits(addresses, first, lanes, memory); };
  if (const Shape* const last = state.shape; !fits(last)) {
    state.shape = last && fits(last->next)
                      ? last->next
                      : &context.shapes.find(Shape::distances_of(addresses, first, lanes), lanes, memory);
    if (last) last->next = state.shape;
  }
  const Shape& shape = *state.shape;
  const std::uint64_t offset = generic - region.base;
  if (((at | shape.distance_bits) & (memory.width - 1)) != 0 || shape.lowest < std::int64_t(region.begin - offset) ||
      shape.highest > std::int64_t(region.end - extent - offset)) {
    return false;
  }
  state.lanes = region.space == Space::local ? 0 : lanes;  // Stacks belong to one warp, and may move.
  state.lowest_address = region.base + region.begin - shape.lowest;
  state.span = region.end - region.begin - extent - (shape.highest - shape.lowest);
  state.shape_number = shape.number;
  state.layout = shape.layout;
  state.block = warp.block;
  return true;
}

[[gnu::flatten, gnu::noinline]] CUDALAB_EVERY_VECTOR_WIDTH bool locate(Context& context, Warp& warp,
                                                                       const Instruction& instruction, LaneMask lanes,
                                                                       AccessState& state) {
  using std::uint32_t, std::uint64_t;
  if (!instruction.memory.shared) return locate_lanes<uint64_t, uint64_t>(context, warp, instruction, lanes, state);
  return instruction.sources[0].storage == Storage::narrow
             ? locate_lanes<uint32_t, uint32_t>(context, warp, instruction, lanes, state)
             : locate_lanes<uint64_t, uint32_t>(context, warp, instruction, lanes, state);
}

/// Whether the access is the last one again, at another place in the same region. `at` is its first lane's address.
template <class Address, class Math>
bool repeats_last(const AccessState& state, const Warp& warp, LaneMask lanes, std::uint64_t& at) {
  const auto* const addresses = reinterpret_cast<const Address*>(warp.registers.data() + state.address_offset);
  const Math first = addresses[first_lane(lanes)];
  at = Math(first + state.displacement) + (sizeof(Math) == 4 ? address::kShared : 0);
  const Region& region = state.region;
  return at - state.lowest_address <= state.span && (at & (state.width - 1)) == 0 &&
         (region.allocation ? region.allocation->data == region.contents : state.block == warp.block) &&
         state.shape->number == state.shape_number && state.shape->has_distances(addresses, first);
}

/// An access whose lanes the AccessState describes, with the first of them at `offset` in the region.
struct LocatedAccess {
  Context& context;
  Warp& warp;
  const Instruction& instruction;
  AccessState& state;
  LaneMask lanes;
  std::uint64_t offset;
};

/// Announces the access in full, and asks the observer for a shortcut for the next.
[[gnu::flatten, gnu::noinline]] CUDALAB_EVERY_VECTOR_WIDTH bool run_in_full(const LocatedAccess& access) {
  const auto& [context, warp, instruction, state, lanes, offset] = access;
  alignas(kChunkBytes) std::uint64_t offsets[kWarpSize];
  state.shape->place(offset, offsets);
  const Region& region = state.region;
  if (region.space == Space::local) return perform_in_local(context, warp, instruction, region, lanes, offsets);
  const bool changed = perform({context, warp, instruction, region, lanes, state.shape, offsets});
  const MemoryOperation& memory = instruction.memory;
  const bool is_plain = instruction.op != Op::atomic && memory.ordering == Ordering::weak &&
                        memory.copy == CopyKind::none && memory.work_number == 0;
  const bool is_observed = region.space == Space::shared || region.allocation;
  state.shortcut =
      is_plain && is_observed && context.shortcuts ? context.shortcuts->shortcut_after(state.announcement) : nullptr;
  return changed;
}

/// The rest of an access that a shortcut has announced. Of a load, only the taints are left.
[[gnu::flatten, gnu::noinline]] CUDALAB_EVERY_VECTOR_WIDTH void finish_announced(const LocatedAccess& access,
                                                                                 bool moved) {
  const auto& [context, warp, instruction, state, lanes, offset] = access;
  alignas(kChunkBytes) std::uint64_t offsets[kWarpSize];
  state.shape->place(offset, offsets);
  const LaneAccess placed{context, warp, instruction, state.region, lanes, state.shape, offsets};
  if (!moved) store_values(placed, true);
  state.loads ? load_taints(placed) : store_taints(placed);
}

/// Returns whether it could move the values, which it does only for the most common stores.
bool store_rows(Context& context, const Warp& warp, const AccessState& state, std::uint64_t offset) {
  const Region& region = state.region;
  const bool in_rows = state.layout == Layout::row || state.layout == Layout::half_rows;
  if (state.word_offset == 0 || !in_rows) return false;
  if (context.machine.speculation && region.allocation) {
    constexpr std::uint64_t kHalfBytes = kHalfWarp * sizeof(std::uint32_t);
    const std::uint64_t second = offset + state.shape->distances[kHalfWarp];
    const bool one_row = state.layout == Layout::row;
    const ByteRange rows[] = {{offset, offset + (one_row ? 2 : 1) * kHalfBytes}, {second, second + kHalfBytes}};
    context.machine.speculation->will_store(*region.allocation, std::span(rows).first(one_row ? 1 : 2));
  }
  const auto* const words = reinterpret_cast<const std::uint32_t*>(warp.registers.data() + state.word_offset);
  std::byte* const first = region.contents + offset;
  copy_lanes<kHalfWarp>(reinterpret_cast<std::uint32_t*>(first), words);
  copy_lanes<kHalfWarp>(reinterpret_cast<std::uint32_t*>(first + state.shape->distances[kHalfWarp]), words + kHalfWarp);
  context.activity.writes += region.space == Space::global;
  return true;
}

void load_located(const Warp& warp, const Instruction& instruction, const AccessState& state, std::uint64_t offset) {
  const auto* const distances = reinterpret_cast<const std::uint64_t*>(state.shape->distances.data());
  const std::byte* const first = state.region.contents + offset;
  if (state.word_offset == 0) {
    return gather_elements(warp.registers, instruction, first, {state.lanes, state.layout, state.width, distances});
  }
  gather<std::uint32_t>({state.lanes, state.layout, sizeof(std::uint32_t), distances}, first,
                        reinterpret_cast<std::uint32_t*>(warp.registers.data() + state.word_offset));
}

[[gnu::always_inline]] inline bool run_repeated(const LocatedAccess& access) {
  const auto& [context, warp, instruction, state, lanes, offset] = access;
  if (!state.shortcut || !state.shortcut->announce(*state.shortcut, warp.id, offset)) return run_in_full(access);
  if (state.loads) load_located(warp, instruction, state, offset);
  const bool moved = state.loads || store_rows(context, warp, state, offset);
  if (!moved || warp.taints.any() || !state.region.wholly_written()) finish_announced(access, moved);
  return false;
}

/// For an instruction's first access, and for one that is not like its last.
[[gnu::flatten, gnu::noinline]] CUDALAB_EVERY_VECTOR_WIDTH bool access_anew(Context& context, Warp& warp,
                                                                            const Instruction& instruction,
                                                                            LaneMask lanes) {
  AccessState* const known = context.steps[instruction.site].access;
  AccessState& state = known ? *known : add_access_state(context, instruction);
  const bool was_located = std::exchange(state.lanes, 0) != 0;
  const Space last_space = state.region.space;
  const memory::Allocation* const last_allocation = state.region.allocation;
  const Register& base = instruction.sources[0];
  if ((warp.taints.lanes(base) & lanes) != 0) return access_with_tainted_address(context, warp, instruction, lanes);
  const bool is_address = base.storage != Storage::narrow || instruction.memory.shared;
  if (!is_address || !locate(context, warp, instruction, lanes, state)) {
    return access_by_lane(context, warp, instruction, lanes);
  }
  const std::uint64_t offset = address_of(warp, instruction, first_lane(lanes)) - state.region.base;
  const LocatedAccess access{context, warp, instruction, state, lanes, offset};
  const bool keeps_shortcut = was_located && state.shortcut && state.region.space == last_space &&
                              state.region.allocation == last_allocation &&
                              context.shortcuts->reshape(*state.shortcut, state.shape_number);
  return keeps_shortcut ? run_repeated(access) : run_in_full(access);
}

/// Later warps usually take the next rows. The processor does not foresee that, because all loads are one instruction
/// to it.
void prefetch_later_row(const std::byte* row) {
  constexpr std::uintptr_t kAhead = 512, kCacheLine = 64;
  for (const std::uintptr_t distance : {kAhead, kAhead + kCacheLine}) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(row) + distance));
  }
}

[[gnu::flatten]] CUDALAB_EVERY_VECTOR_WIDTH bool run_access(Context& context, Warp& warp,
                                                            const Instruction& instruction, AccessState* known,
                                                            LaneMask lanes) {
  using enum AccessState::Addressing;
  using std::uint32_t, std::uint64_t;
  if (!known || known->lanes != lanes || (warp.taints.any() && warp.taints.lanes(instruction.sources[0]) != 0))
      [[unlikely]] {
    return access_anew(context, warp, instruction, lanes);
  }
  AccessState& state = *known;
  uint64_t at = 0;
  const bool repeats = state.addressing == generic  ? repeats_last<uint64_t, uint64_t>(state, warp, lanes, at)
                       : state.addressing == shared ? repeats_last<uint32_t, uint32_t>(state, warp, lanes, at)
                                                    : repeats_last<uint64_t, uint32_t>(state, warp, lanes, at);
  if (!repeats) [[unlikely]] {
    return access_anew(context, warp, instruction, lanes);
  }
  const uint64_t offset = at - state.region.base;
  if (state.layout == Layout::row && state.addressing == generic) prefetch_later_row(state.region.contents + offset);
  return run_repeated({context, warp, instruction, state, lanes, offset});
}

}  // namespace

bool access_memory(Context& context, Warp& warp, const Instruction& instruction, AccessState* state, LaneMask lanes) {
  if (warp.copies && instruction.op == Op::load) [[unlikely]] {
    note_load_beside_copies(context, warp, instruction.memory, address_of(warp, instruction, first_lane(lanes)));
  }
  return run_access(context, warp, instruction, state, lanes);
}

}  // namespace cudalab::ptx
