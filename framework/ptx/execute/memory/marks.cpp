#include <cstring>

#include "framework/ptx/execute/memory/access.hpp"
#include "framework/ptx/execute/unwritten.hpp"

namespace cudalab::ptx {
namespace {

/// Visits the accessed bytes, with those of neighbouring lanes joined.
template <class Visit>
void for_each_run(const LaneAccess& access, Visit visit) {
  const unsigned width = access.memory().width;
  const std::uint64_t start = access.offsets[first_lane(access.lanes)];
  if (access.contiguous) return visit(ByteRange{start, start + kWarpSize * width});
  ByteRange run{start, start};
  for_each_lane(access.lanes, [&](unsigned lane) {
    const std::uint64_t offset = access.offsets[lane];
    if (offset != run.end) {
      visit(run);
      run.begin = offset;
    }
    run.end = offset + width;
  });
  visit(run);
}

/// Returns how many of them were not written before.
std::uint32_t mark_as_written(Mark* marks, std::size_t count) {
  constexpr std::size_t kChunk = 32;
  std::uint32_t unwritten = 0;
  const auto clear = [&](Mark& mark) {
    unwritten += mark != kWritten;
    mark = kWritten;
  };
  for (; count >= kChunk; count -= kChunk, marks += kChunk) {
    for (std::size_t i = 0; i < kChunk; ++i) clear(marks[i]);
  }
  for (std::size_t i = 0; i < count; ++i) clear(marks[i]);
  return unwritten;
}

bool wholly_written(const Region& region) {
  if (region.allocation) return region.allocation->all_written();
  return region.unwritten ? *region.unwritten == 0 : region.marks == nullptr;
}

/// The lanes whose bytes are not all written.
LaneMask lanes_with_holes(const LaneAccess& access) {
  const Region& region = access.region;
  if (wholly_written(region)) return 0;
  const unsigned width = access.memory().width;
  constexpr unsigned kMarksInWord = sizeof(std::uint64_t) / sizeof(Mark);
  const std::uint64_t first_marks = low_bits(8 * sizeof(Mark) * width);
  LaneMask holes = 0;
  for_each_lane(access.lanes, [&](unsigned lane) {
    const std::uint64_t offset = access.offsets[lane];
    std::uint64_t any = region.allocation ? region.allocation->unwritten_bits(offset, width) : 0;
    for (unsigned byte = 0; region.marks && byte < width; byte += kMarksInWord) {
      std::uint64_t marks = 0;
      std::memcpy(&marks, region.marks + offset + byte, sizeof marks);
      any |= marks & first_marks;
    }
    holes |= LaneMask{any != 0} << lane;
  });
  return holes;
}

/// Of the element that starts `first` bytes into a lane's access.
Taint taint_in_memory(const LaneAccess& access, unsigned lane, unsigned first) {
  const Region& region = access.region;
  const std::uint64_t offset = access.offsets[lane] + first;
  const unsigned bytes = access.memory().element_bytes;
  Taint taint;
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const Mark mark = region.marks ? region.marks[offset + byte] : region.allocation->unwritten_bits(offset + byte, 1);
    if (mark != kWritten) taint = {taint.bits | 0xffULL << 8 * byte, std::max(taint.mark, mark)};
  }
  taint.bits = extended(taint.bits, 8 * bytes, access.memory().is_signed);
  if (taint.mark != kNeverWritten) return taint;
  const std::uint64_t address = region.base + access.offsets[lane] - lane * region.lane_stride;
  const Fault fault = access_fault(FaultKind::uninitialized, access.warp, access.instruction, lane, region, address);
  return {taint.bits, origin_mark(access.context, fault)};
}

/// Bit i: all of the value's byte i is unwritten. A byte with some bits set, as of a bit field, counts as written.
unsigned unwritten_bytes(const Taint& taint, unsigned bytes) {
  unsigned result = 0;
  for (unsigned byte = 0; byte < bytes; ++byte) result |= unsigned{(taint.bits >> 8 * byte & 0xff) == 0xff} << byte;
  return result;
}

/// A structure may be copied with its padding and its unset fields, and whole buffers as words. But nothing that is
/// computed may reach global memory, nor a lone number that nothing wrote.
bool is_use_in_global(const LaneAccess& access, const Taint& taint) {
  if (is_computed(taint.mark)) return true;
  const MemoryOperation& memory = access.memory();
  if (!memory.lone || access.instruction.in_toolkit || memory.width < 4) return false;
  if (unwritten_bytes(taint, memory.width) != low_bits(memory.width)) return false;
  const Origin* origin = origin_of(access.context, taint.mark);
  return memory.is_float || (origin && origin->fault.space != Space::global);
}

/// The element's bytes are marked as written so far.
void store_taint(const LaneAccess& access, unsigned lane, unsigned first, const Taint& taint) {
  const Region& region = access.region;
  if (region.allocation && is_use_in_global(access, taint)) {
    return announce_use(access.context, access.warp, access.instruction.site, lane, taint.mark);
  }
  const Origin* origin = origin_of(access.context, taint.mark);
  if (region.allocation && origin && origin->settled) return;
  for_each_lane(unwritten_bytes(taint, access.memory().element_bytes), [&](unsigned byte) {
    const std::uint64_t offset = access.offsets[lane] + first + byte;
    if (region.allocation) region.allocation->mark_unwritten({offset, offset + 1});
    if (region.unwritten) *region.unwritten += region.marks[offset] == kWritten;
    if (region.marks) region.marks[offset] = taint.mark;
  });
  if (region.allocation && origin && !region.allocation->unwritten_from.known()) {
    const Program& program = access.context.program;
    region.allocation->unwritten_from = program.lines[program.code[origin->fault.site].line];
  }
}

void mark_access_written(const LaneAccess& access) {
  const Region& region = access.region;
  if (wholly_written(region)) return;
  for_each_run(access, [&](ByteRange run) {
    if (region.allocation) return region.allocation->mark_written(run);
    const std::uint32_t filled = mark_as_written(region.marks + run.begin, run.size());
    if (region.unwritten) *region.unwritten -= filled;
  });
}

}  // namespace

void load_marks(const LaneAccess& access) {
  access.warp.taints.clear_results(access.instruction, access.lanes);
  for_each_lane(lanes_with_holes(access), [&](unsigned lane) {
    unsigned first = 0;
    for (const Register& result : access.instruction.destinations) {
      if (has_lane(access.memory().used_bytes, first))
        access.warp.taints.set(result, lane, taint_in_memory(access, lane, first));
      first += access.memory().element_bytes;
    }
  });
}

void store_marks(const LaneAccess& access) {
  mark_access_written(access);
  const Taints& taints = access.warp.taints;
  if (!taints.any()) return;
  const std::vector<Register>& sources = access.instruction.sources;
  for (std::size_t i = 1; i < sources.size(); ++i) {
    for_each_lane(taints.lanes(sources[i]) & access.lanes, [&](unsigned lane) {
      Taint taint = taints.get(sources[i], lane);
      taint.bits &= low_bits(8 * access.memory().element_bytes);
      if (taint.bits != 0) store_taint(access, lane, (i - 1) * access.memory().element_bytes, taint);
    });
  }
}

void combine_marks(const LaneAccess& access) {
  Warp& warp = access.warp;
  const Instruction& instruction = access.instruction;
  const LaneMask holes = lanes_with_holes(access);
  const LaneMask tainted = (holes | warp.taints.lanes(instruction.sources[2])) & access.lanes;
  std::array<Taint, kWarpSize> old, given;
  for_each_lane(tainted, [&](unsigned lane) {
    if (has_lane(holes, lane)) old[lane] = taint_in_memory(access, lane, 0);
    given[lane] = warp.taints.get(instruction.sources[2], lane);
  });
  if (holes != 0) mark_access_written(access);
  warp.taints.clear_results(instruction, access.lanes);
  for_each_lane(tainted, [&](unsigned lane) {
    warp.taints.set(instruction.destinations[0], lane, old[lane]);
    Taint stored = access.memory().exchanges || old[lane].bits == 0 ? given[lane] : old[lane];
    if (stored.bits == 0) return;
    if (!access.memory().exchanges) {
      stored = {~0ULL, computed_from(access.context, warp, instruction.site, lane, stored.mark)};
    }
    if (stored.mark != kWritten) store_taint(access, lane, 0, stored);
  });
}

}  // namespace cudalab::ptx
