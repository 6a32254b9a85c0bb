#include "framework/ptx/execute/memory/access.hpp"

#include <bit>

#include "framework/ptx/execute/memory/async_copies.hpp"
#include "framework/ptx/execute/taint.hpp"
#include "framework/ptx/lower/addresses.hpp"
#include "framework/ptx/vector_width.hpp"

namespace cudalab::ptx {
namespace {

struct Fit {
  bool inside = false;
  bool contiguous = false;
};

template <class Math, class Value>
constexpr std::array<Math, kWarpSize> lane_values(Value value) {
  std::array<Math, kWarpSize> values{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = value(lane);
  return values;
}

// The compiler vectorises a load from this better than it does arithmetic on the lane's number.
template <class Math>
constexpr auto kLaneNumber = lane_values<Math>([](unsigned lane) { return lane; });

/// The generic address that a lane names.
std::uint64_t address_of(const Warp& warp, const Instruction& instruction, unsigned lane) {
  const std::uint64_t sum = warp.registers.get(instruction.sources[0], lane) + instruction.memory.displacement;
  return instruction.memory.shared ? address::kShared + static_cast<std::uint32_t>(sum) : sum;
}

/// The bytes up to the last that counts.
unsigned used_extent(const MemoryOperation& memory) { return std::bit_width(memory.used_bytes); }

/// Tests all lanes at once, in arithmetic as wide as the address space.
template <class Word, class Math>
[[gnu::always_inline]] inline Fit fit_lanes(const Word* __restrict addresses, const MemoryOperation& memory,
                                            const Region& region, LaneMask lanes, std::uint64_t* __restrict offsets) {
  constexpr Math kTopBit = Math{1} << (8 * sizeof(Math) - 1), kStrayBit = kTopBit / 2;
  const Math displacement = memory.displacement, base = region.base, begin = region.begin, width = memory.width;
  const Math last = region.end - region.begin - used_extent(memory);
  const Math first = addresses[0];
  const unsigned width_bits = std::countr_zero(memory.width);
  Math flaws = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Math address = Math(addresses[lane]) + displacement, inside = address - base - begin;
    const Math faults = ((inside | (last - inside)) & kTopBit) | (address & (width - 1));
    const Math active = -Math((lanes & kLaneBits<Math>[lane]) != 0);
    const Math strays = -Math(Math(addresses[lane]) - first != kLaneNumber<Math>[lane] << width_bits);
    flaws |= (faults & active) | (strays & kStrayBit);
    offsets[lane] = Math(address - base);
  }
  return {(flaws & ~kStrayBit) == 0, flaws == 0 && lanes == kAllLanes};
}

CUDALAB_EVERY_VECTOR_WIDTH Fit fit_warp(const Warp& warp, const Instruction& instruction, const Region& region,
                                        LaneMask lanes, std::uint64_t* offsets) {
  const Register& base = instruction.sources[0];
  const MemoryOperation& memory = instruction.memory;
  const auto* narrow = warp.registers.lanes<std::uint32_t>(base);
  const auto* wide = warp.registers.lanes<std::uint64_t>(base);
  if (base.storage == Storage::narrow) {
    return memory.shared ? fit_lanes<std::uint32_t, std::uint32_t>(narrow, memory, region, lanes, offsets) : Fit{};
  }
  return memory.shared ? fit_lanes<std::uint64_t, std::uint32_t>(wide, memory, region, lanes, offsets)
                       : fit_lanes<std::uint64_t, std::uint64_t>(wide, memory, region, lanes, offsets);
}

bool perform(LaneAccess&& access, std::uint64_t* offsets) {
  if (access.region.space == Space::local) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) offsets[lane] += lane * access.region.lane_stride;
    access.contiguous = false;
    access.context.sites[access.instruction.site].local_requests += !access.memory().parameter;
  }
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
    load_values(access);
    load_taints(access);
  } else {
    store_values(access);
    store_taints(access);
    if (memory.copy != CopyKind::none) start_copy(access);
  }
  return false;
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
bool access_by_lane(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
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
    changed |= perform({context, warp, instruction, region, together, false, offsets.data()}, offsets.data());
    lanes &= ~together;
  }
  return changed;
}

/// Functions such as cos look up their coefficients with an index that they compute from the argument. That is part of
/// computing the result, and so it is no use of the argument.
bool reads_maths_table(Context& context, Warp& warp, const Instruction& instruction, unsigned lane) {
  const Region region = region_of(context, warp, instruction.site, address_of(warp, instruction, lane));
  return instruction.op == Op::load && region.allocation && region.allocation->buffer.name.starts_with("__cudart_");
}

bool access_with_tainted_address(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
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

}  // namespace

bool access_memory(Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes) {
  if (warp.taints.any() && (warp.taints.lanes(instruction.sources[0]) & lanes) != 0) {
    return access_with_tainted_address(context, warp, instruction, lanes);
  }
  const std::uint64_t first = address_of(warp, instruction, first_lane(lanes));
  const Region region = region_of(context, warp, instruction.site, first);
  alignas(64) std::uint64_t offsets[kWarpSize];
  const Fit fit = region.holds(first, used_extent(instruction.memory))
                      ? fit_warp(warp, instruction, region, lanes, offsets)
                      : Fit{};
  if (!fit.inside) return access_by_lane(context, warp, instruction, lanes);
  return perform({context, warp, instruction, region, lanes, fit.contiguous, offsets}, offsets);
}

}  // namespace cudalab::ptx
