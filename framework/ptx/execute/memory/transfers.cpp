#include "framework/ptx/execute/memory/transfers.hpp"

#include <cstring>
#include <type_traits>

#include "framework/ptx/execute/scheduling/speculating.hpp"
#include "framework/ptx/vector_width.hpp"

namespace cudalab::ptx {
namespace {

template <unsigned kWidth>
void scatter(const LaneAccess& access, const std::byte* from) {
  std::byte* to = access.region.contents;
  const std::uint64_t* offsets = access.offsets;
  if constexpr (kWidth > 1) {
    if (access.memory().width < kWidth) return scatter<kWidth / 2>(access, from);
  }
  if (access.contiguous() || (access.shape && access.shape->layout == Layout::half_rows)) {
    std::memcpy(to + offsets[0], from, kHalfWarp * kWidth);
    std::memcpy(to + offsets[kHalfWarp], from + kHalfWarp * kWidth, kHalfWarp * kWidth);
    return;
  }
  for_each_lane_unrolled(access.lanes,
                         [=](unsigned lane) { std::memcpy(to + offsets[lane], from + lane * kWidth, kWidth); });
}

/// Lane i's bytes at i * width: the register itself where it has that form, else `buffer`.
const std::byte* stored_bytes(const LaneAccess& access, std::byte* buffer) {
  const std::vector<Register>& sources = access.instruction.sources;
  const Registers& registers = access.warp.registers;
  const unsigned width = access.memory().width;
  if (sources.size() == 2 && bytes_of(sources[1].storage) == width * kWarpSize)
    return registers.lanes<std::byte>(sources[1]);
  with_element_type(access.memory().element_bytes, false, [&]<class Element>(Element) {
    for (std::size_t i = 1; i < sources.size(); ++i) {
      const std::byte* lanes = registers.lanes<std::byte>(sources[i]);
      const unsigned step = bytes_of(sources[i].storage) / kWarpSize;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        std::memcpy(buffer + lane * width + (i - 1) * sizeof(Element), lanes + lane * step, sizeof(Element));
      }
    }
  });
  return buffer;
}

[[gnu::flatten]] CUDALAB_EVERY_VECTOR_WIDTH void gather_any(const Registers& registers, const Instruction& instruction,
                                                            const std::byte* contents, const LoadedLanes& loaded) {
  const MemoryOperation& memory = instruction.memory;
  unsigned byte = 0;
  for (const Register& result : instruction.destinations) {
    if (has_lane(memory.used_bytes, byte)) {
      with_element_type(
          memory.element_bytes, memory.is_signed, [&]<class Element>(Element) __attribute__((always_inline)) {
            if (result.storage == Storage::wide) {
              return gather<Element>(loaded, contents + byte, registers.lanes<std::uint64_t>(result));
            }
            gather<Element>(loaded, contents + byte, registers.lanes<std::uint32_t>(result));
          });
    }
    byte += memory.element_bytes;
  }
}

}  // namespace

void gather_elements(const Registers& registers, const Instruction& instruction, const std::byte* contents,
                     const LoadedLanes& loaded) {
  gather_any(registers, instruction, contents, loaded);
}

AccessState& add_access_state(Context& context, const Instruction& instruction) {
  using enum AccessState::Addressing;
  const MemoryOperation& memory = instruction.memory;
  const Register& address = instruction.sources[0];
  const bool loads = instruction.op == Op::load;
  const Register& element = loads ? instruction.destinations.front() : instruction.sources[1];
  const bool moves_word = memory.width == 4 && memory.element_bytes == 4 && element.storage == Storage::narrow;
  AccessState& state = context.access_states.emplace_back(
      AccessState{.displacement = memory.displacement,
                  .address_offset = address.offset,
                  .word_offset = moves_word ? element.offset : 0,
                  .addressing = !memory.shared                       ? generic
                                : address.storage == Storage::narrow ? shared
                                                                     : wide_shared,
                  .width = memory.width,
                  .loads = loads,
                  .announcement = {.site = instruction.site,
                                   .kind = memory.kind,
                                   .ordering = memory.ordering,
                                   .scope = memory.scope,
                                   .polls = memory.polls,
                                   .counts = memory.counts,
                                   .exchanges = memory.exchanges,
                                   .caching = memory.caching,
                                   .value_use = memory.value_use,
                                   .copy = memory.copy == CopyKind::none ? AsyncCopy::none : AsyncCopy::started,
                                   .extern_array = memory.extern_array,
                                   .is_float = memory.is_float,
                                   .result_used = memory.result_used,
                                   .width = memory.width,
                                   .used_bytes = memory.used_bytes}});
  return *(context.steps[instruction.site].access = &state);
}

void store_values(const LaneAccess& access, bool announced) {
  constexpr unsigned kWidest = 32;
  alignas(64) std::byte buffer[kWarpSize * kWidest];
  const std::byte* stored = stored_bytes(access, buffer);
  if (access.context.machine.speculation && access.region.allocation) {
    speculate_store(access.context, access.instruction, *access.region.allocation, access.offsets, access.lanes,
                    access.contiguous());
  }
  if (!announced) announce_access(access, stored);
  scatter<kWidest>(access, stored);
  access.context.activity.writes += access.region.space == Space::global;
}

bool combine_values(const LaneAccess& access) {
  announce_access(access);
  const Instruction& instruction = access.instruction;
  if (access.context.machine.speculation && access.region.allocation) {
    speculate_atomic(access.context, access.warp, instruction, *access.region.allocation, access.offsets, access.lanes);
    return false;
  }
  const Registers& registers = access.warp.registers;
  const bool in_global = access.region.space == Space::global;
  const AtomicCombine combine = in_global ? access.memory().in_global : access.memory().in_shared;
  LaneMask changed = 0;
  with_element_type(access.memory().width, false, [&]<class Element>(Element) {
    for_each_lane(access.lanes, access.context.machine.thread_order, [&](unsigned lane) {
      std::byte* at = access.region.contents + access.offsets[lane];
      std::make_unsigned_t<Element> old;
      std::memcpy(&old, at, sizeof old);
      const decltype(old) combined =
          combine(old, registers.get(instruction.sources[1], lane), registers.get(instruction.sources[2], lane));
      // Host code may be writing the same memory, so what does not change is left alone.
      if (combined != old) std::memcpy(at, &combined, sizeof old);
      changed |= LaneMask{combined != old} << lane;
      registers.set(instruction.destinations[0], lane, old);
    });
  });
  if (in_global && !access.memory().counts && !access.memory().exchanges) {
    access.context.observer.atomic_ran(access.context.steps[instruction.site].access->announcement, changed);
  }
  access.context.activity.writes += changed != 0 && in_global;
  return changed != 0;
}

}  // namespace cudalab::ptx
