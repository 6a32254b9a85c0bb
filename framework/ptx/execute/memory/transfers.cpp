#include <cstring>
#include <type_traits>

#include "framework/ptx/execute/memory/access.hpp"

namespace cudalab::ptx {
namespace {

void announce_access(const LaneAccess& access, const std::byte* stored = nullptr) {
  const Region& region = access.region;
  if (region.space != Space::shared && !region.allocation) return;
  const MemoryOperation& memory = access.memory();
  access.context.observer.accessed({.site = access.instruction.site,
                                    .warp = access.warp.id,
                                    .space = region.space,
                                    .kind = memory.kind,
                                    .ordering = memory.ordering,
                                    .scope = memory.scope,
                                    .polls = memory.polls,
                                    .counts = memory.counts,
                                    .exchanges = memory.exchanges,
                                    .compares = memory.compares,
                                    .caching = memory.caching,
                                    .value_use = memory.value_use,
                                    .copy = memory.copy == CopyKind::none ? AsyncCopy::none : AsyncCopy::started,
                                    .extern_array = memory.extern_array,
                                    .is_float = memory.is_float,
                                    .result_used = memory.result_used,
                                    .lanes = access.lanes,
                                    .width = memory.width,
                                    .used_bytes = memory.used_bytes,
                                    .allocation = region.allocation,
                                    .contents = region.contents,
                                    .offsets = access.offsets,
                                    .contiguous = access.contiguous,
                                    .stored = stored});
}

/// Calls `visit` with a value of the unsigned type of that size, or of the signed one.
template <class Visit>
void with_element_type(unsigned bytes, bool is_signed, Visit visit) {
  if (bytes == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  if (bytes == 8) return visit(std::uint64_t{});
  if (bytes == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane_unrolled(LaneMask lanes, Visit visit) {
  if (lanes != kAllLanes) return for_each_lane(lanes, visit);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
}

template <class Element, class Word>
void gather(const LaneAccess& access, const std::byte* from, Word* to) {
  const std::uint64_t* offsets = access.offsets;
  if (access.contiguous && access.memory().width == sizeof(Word) && sizeof(Element) == sizeof(Word)) {
    std::memcpy(to, from + offsets[0], kWarpSize * sizeof(Word));
    return;
  }
  for_each_lane_unrolled(access.lanes, [=](unsigned lane) {
    Element element;
    std::memcpy(&element, from + offsets[lane], sizeof element);
    to[lane] = static_cast<Word>(static_cast<std::int64_t>(element));
  });
}

template <unsigned kWidth>
void scatter(const LaneAccess& access, const std::byte* from) {
  std::byte* to = access.region.contents;
  const std::uint64_t* offsets = access.offsets;
  if constexpr (kWidth > 1) {
    if (access.memory().width < kWidth) return scatter<kWidth / 2>(access, from);
  }
  if (access.contiguous) {
    std::memcpy(to + offsets[0], from, kWarpSize * kWidth);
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

}  // namespace

void load_values(const LaneAccess& access) {
  announce_access(access);
  const MemoryOperation& memory = access.memory();
  const Registers& registers = access.warp.registers;
  unsigned byte = 0;
  for (const Register& result : access.instruction.destinations) {
    const std::byte* from = access.region.contents + byte;
    if (has_lane(memory.used_bytes, byte)) {
      with_element_type(memory.element_bytes, memory.is_signed, [&]<class Element>(Element) {
        if (result.storage == Storage::wide)
          return gather<Element>(access, from, registers.lanes<std::uint64_t>(result));
        gather<Element>(access, from, registers.lanes<std::uint32_t>(result));
      });
    }
    byte += memory.element_bytes;
  }
}

void store_values(const LaneAccess& access) {
  constexpr unsigned kWidest = 32;
  alignas(64) std::byte buffer[kWarpSize * kWidest];
  const std::byte* stored = stored_bytes(access, buffer);
  announce_access(access, stored);
  scatter<kWidest>(access, stored);
  access.context.activity.writes += access.region.space == Space::global;
}

bool combine_values(const LaneAccess& access) {
  announce_access(access);
  const Instruction& instruction = access.instruction;
  const Registers& registers = access.warp.registers;
  const bool in_global = access.region.space == Space::global;
  const AtomicCombine combine = in_global ? access.memory().in_global : access.memory().in_shared;
  bool changed = false;
  with_element_type(access.memory().width, false, [&]<class Element>(Element) {
    for_each_lane(access.lanes, [&](unsigned lane) {
      std::byte* at = access.region.contents + access.offsets[lane];
      std::make_unsigned_t<Element> old;
      std::memcpy(&old, at, sizeof old);
      const decltype(old) combined =
          combine(old, registers.get(instruction.sources[1], lane), registers.get(instruction.sources[2], lane));
      // Host code may be writing the same memory, so what does not change is left alone.
      if (combined != old) std::memcpy(at, &combined, sizeof old);
      changed |= combined != old;
      registers.set(instruction.destinations[0], lane, old);
    });
  });
  access.context.activity.writes += changed && in_global;
  return changed;
}

}  // namespace cudalab::ptx
