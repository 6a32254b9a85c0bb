#pragma once

#include <cstring>

#include "framework/ptx/execute/memory/access.hpp"

/// Announces an access, and moves its values. Loads are inline, so that each caller has them in its own vector width.
namespace cudalab::ptx {

/// Call it before the instruction's first access.
AccessState& add_access_state(Context& context, const Instruction& instruction);

/// `told` is the announcement in the instruction's AccessState.
[[gnu::always_inline]] inline void announce_access(const LaneAccess& access, WarpAccess& told,
                                                   const std::byte* stored) {
  const Region& region = access.region;
  if (region.space != Space::shared && !region.allocation) return;
  if (told.allocation != region.allocation) [[unlikely]] {
    told.allocation = region.allocation;
    told.expects_writes = !region.allocation || access.context.expects_writes(region.allocation);
  }
  told.warp = access.warp.id;
  told.space = region.space;
  told.lanes = access.lanes;
  told.contents = region.contents;
  told.offsets = access.offsets;
  told.stored = stored;
  told.shape = access.shape ? access.shape->number : 0;
  access.context.observer.accessed(told);
}

[[gnu::always_inline]] inline void announce_access(const LaneAccess& access, const std::byte* stored = nullptr) {
  announce_access(access, access.context.steps[access.instruction.site].access->announcement, stored);
}

/// Calls `visit` with a value of the unsigned type of that size, or of the signed one.
template <class Visit>
[[gnu::always_inline]] inline void with_element_type(unsigned bytes, bool is_signed, Visit visit) {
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

/// What a load needs to know of its LaneAccess.
struct LoadedLanes {
  LaneMask lanes;
  Layout layout;
  std::uint8_t width;
  const std::uint64_t* offsets;  ///< They may be negative, modulo 2^64.
};

[[gnu::always_inline]] inline LoadedLanes loaded_lanes(const LaneAccess& access) {
  return {access.lanes, access.shape ? access.shape->layout : Layout::scattered, access.memory().width, access.offsets};
}

template <class Element, class Word>
[[gnu::always_inline]] inline void gather(const LoadedLanes& access, const std::byte* from, Word* __restrict to) {
  const auto element_at = [from](std::uint64_t offset) {
    Element element;
    std::memcpy(&element, from + static_cast<std::int64_t>(offset), sizeof element);
    return static_cast<Word>(static_cast<std::int64_t>(element));
  };
  const std::uint64_t* const offsets = access.offsets;
  const Layout layout = access.layout;
  if (layout == Layout::half_broadcasts) {
    fill_lanes<kHalfWarp>(to, element_at(offsets[0]));
    fill_lanes<kHalfWarp>(to + kHalfWarp, element_at(offsets[kHalfWarp]));
  } else if (sizeof(Element) == sizeof(Word) && layout != Layout::scattered && access.width == sizeof(Word)) {
    copy_lanes<kHalfWarp>(to, from + offsets[0]);
    copy_lanes<kHalfWarp>(to + kHalfWarp, from + static_cast<std::int64_t>(offsets[kHalfWarp]));
  } else if (access.lanes == kAllLanes) {
    collect_lanes(to, [=](unsigned lane) { return element_at(offsets[lane]); });
  } else {
    for_each_lane(access.lanes, [=](unsigned lane) { to[lane] = element_at(offsets[lane]); });
  }
}

/// Runs `gather` for each element of a load.
[[gnu::noinline]] void gather_elements(const Registers& registers, const Instruction& instruction,
                                       const std::byte* contents, const LoadedLanes& loaded);

/// `announced`: the observer has been told already, through an AccessShortcut.
void store_values(const LaneAccess& access, bool announced);
/// Returns whether memory changed.
bool combine_values(const LaneAccess& access);

}  // namespace cudalab::ptx
