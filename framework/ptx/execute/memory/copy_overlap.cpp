#include "framework/ptx/execute/memory/copy_overlap.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "framework/ptx/lower/addresses.hpp"

namespace cudalab::ptx {
namespace {

template <class IsAwaited>
void count_stalled_copies(Context& context, Warp& warp, IsAwaited is_awaited) {
  for (const FreshCopy& copy : warp.copies->fresh) {
    if (is_awaited(copy) && warp.copies->reads < copy.fresh_until)
      context.sites[copy.site].stalled_bytes += context.program.code[copy.site].memory.width;
  }
  std::erase_if(warp.copies->fresh, is_awaited);
  warp.copies->reads_at_wait = warp.copies->reads;
}

}  // namespace

void note_copy_started(const LaneAccess& access) {
  constexpr std::size_t kMostFresh = 1 << 16;  // An endless loop that never waits must not fill our memory.
  const Site site = access.instruction.site;
  access.context.sites[site].copied_bytes += std::uint64_t{access.memory().width} * std::popcount(access.lanes);
  AsyncCopies& copies = *access.warp.copies;
  if (copies.reads == 0 || copies.fresh.size() >= kMostFresh) return;
  const std::uint64_t fresh_until =
      copies.reads + std::max<std::uint64_t>(1, (copies.reads - copies.reads_at_wait) / 3);
  for_each_lane(access.lanes, [&](unsigned lane) {
    copies.fresh.push_back({.site = site, .lane = lane, .group = copies.committed[lane], .fresh_until = fresh_until});
  });
}

void note_copies_attached(const Context& context, Warp& warp, const Instruction& instruction, LaneMask lanes,
                          CopyKind kind) {
  for (FreshCopy& copy : warp.copies->fresh) {
    if (copy.barrier != FreshCopy::kNoBarrier || !has_lane(lanes, copy.lane)) continue;
    if (context.program.code[copy.site].memory.copy != kind) continue;
    copy.barrier = address::shared_offset(warp.registers.get(instruction.sources[0], copy.lane));
  }
}

void note_groups_awaited(Context& context, Warp& warp) {
  count_stalled_copies(context, warp, [&](const FreshCopy& copy) {
    return context.program.code[copy.site].memory.copy == CopyKind::async &&
           copy.group < warp.copies->completed[copy.lane];
  });
}

void note_load_beside_copies(Context& context, Warp& warp, const MemoryOperation& load, std::uint64_t address) {
  if (!address::in_window(address, address::kShared)) return;
  // A volatile load cannot test an mbarrier, and some kernels read their tiles with it.
  if (load.ordering == Ordering::weak || load.ordering == Ordering::volatile_access) {
    std::vector<FreshCopy>& fresh = warp.copies->fresh;
    const auto is_fresh = [reads = ++warp.copies->reads](const FreshCopy& copy) { return reads < copy.fresh_until; };
    fresh.erase(fresh.begin(), std::ranges::find_if(fresh, is_fresh));
    return;
  }
  const std::uint32_t barrier = address::shared_offset(address);
  count_stalled_copies(context, warp, [&](const FreshCopy& copy) { return copy.barrier == barrier; });
}

}  // namespace cudalab::ptx
