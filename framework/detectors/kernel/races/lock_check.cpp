#include "framework/detectors/kernel/races/lock_check.hpp"

#include <algorithm>
#include <cstring>

namespace cudalab::detectors {
namespace {

/// A compare-and-swap loop that is not a lock never unlocks, so the stores after it must not be kept without end.
constexpr std::size_t kMostLockedStores = 1 << 14;

ShadowAddress address_of_lane(const MemoryRequest& request, unsigned lane) {
  return request.address - offset_of(request.address) + request.access.offsets[lane];
}

std::uint64_t value_at(const std::byte* bytes, std::uint32_t width) {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes, std::min<std::size_t>(width, sizeof value));
  return value;
}

bool is_same_thread(const Race::Side& a, const Race::Side& b) {
  return a.record.block == b.record.block && a.thread() == b.thread();
}

}  // namespace

void LockCheck::start_block(std::uint32_t slot) {
  if (slot < slots_.size()) slots_[slot] = {};
}

LockCheck::Warp* LockCheck::find_warp(const ptx::WarpId& id) {
  return id.slot < slots_.size() ? slots_[id.slot][id.warp].get() : nullptr;
}

void LockCheck::fence(const ptx::WarpId& id, LaneMask lanes, ptx::Scope scope) {
  Warp* const warp = find_warp(id);
  if (warp == nullptr) return;
  warp->lacks_any_fence &= ~lanes;
  if (scope != ptx::Scope::block) warp->lacks_device_fence &= ~lanes;
}

void LockCheck::follow(const MemoryRequest& request, RaceLog& races) {
  const ptx::WarpAccess& access = request.access;
  if (access.polls) return note_poll(request);
  Warp* const warp = find_warp(access.warp);
  if (warp == nullptr) return;
  if (!request.record.writes()) return fence(access.warp, access.lanes, ptx::Scope::device);

  for_each_lane(access.lanes & (warp->holding | warp->polled | warp->claimed), [&](unsigned lane) {
    if (address_of_lane(request, lane) == warp->lanes[lane].lock) {
      note_write_to_lock(request, *warp, lane, races);
    } else if (ptx::has_lane(warp->holding, lane) && !is_atomic(request.record.atomicity)) {
      note_locked_store(request, *warp, lane, races);
    }
  });
}

void LockCheck::note_poll(const MemoryRequest& request) {
  const ptx::WarpAccess& access = request.access;
  if (access.warp.slot >= slots_.size()) slots_.resize(access.warp.slot + 1);
  std::unique_ptr<Warp>& warp = slots_[access.warp.slot][access.warp.warp];
  if (warp == nullptr) warp = std::make_unique<Warp>();

  const bool swaps = access.kind == ptx::AccessKind::atomic && !access.counts;
  const auto set = [&](LaneMask& lanes, bool holds) { lanes = holds ? lanes | access.lanes : lanes & ~access.lanes; };
  set(warp->holding, swaps);
  set(warp->lacks_any_fence, swaps);
  set(warp->lacks_device_fence, swaps);
  set(warp->polled, request.record.atomicity == Atomicity::volatile_access);
  set(warp->claimed, false);
  if (access.ordering == ptx::Ordering::acquire || access.ordering == ptx::Ordering::acquire_release) {
    fence(access.warp, access.lanes, access.scope);
  }
  for_each_lane(access.lanes, [&](unsigned lane) {
    warp->lanes[lane] = {.lock = address_of_lane(request, lane),
                         .free_value = value_at(access.contents + access.offsets[lane], access.width),
                         .taken_by = request.record};
  });
}

void LockCheck::note_write_to_lock(const MemoryRequest& request, Warp& warp, unsigned lane, RaceLog& races) {
  const ptx::WarpAccess& access = request.access;
  Lane& state = warp.lanes[lane];
  const Key lock = key_of(state.lock, request.record);
  const LaneMask bit = only_lane(lane);
  const bool was_holding = (std::exchange(warp.holding, warp.holding & ~bit) & bit) != 0;
  const bool had_polled = (std::exchange(warp.polled, warp.polled & ~bit) & bit) != 0;
  warp.claimed &= ~bit;
  if (was_holding) {
    atomic_locks_.insert(lock);
    return;
  }
  if (request.record.atomicity != Atomicity::volatile_access) return;

  const bool frees = value_at(access.stored + lane * access.width, access.width) == state.free_value;
  if (had_polled && !frees) {
    warp.claimed |= bit;
    state.taken_by = request.record;
  } else if (!had_polled && frees) {
    const Race::Side side{state.taken_by, lane};
    const Race::Side other = volatile_locks_.try_emplace(lock, side).first->second;
    if (is_same_thread(other, side)) return;
    races.add({.earlier = other,
               .later = side,
               .address = state.lock,
               .width = access.width,
               .hazard = Hazard::volatile_lock});
  }
}

void LockCheck::note_locked_store(const MemoryRequest& request, const Warp& warp, unsigned lane, RaceLog& races) {
  const ShadowAddress address = address_of_lane(request, lane);
  const LockedStore store{.side = {request.record, lane},
                          .lock = key_of(warp.lanes[lane].lock, request.record),
                          .taken_at = warp.lanes[lane].taken_by.site,
                          .lacks_any_fence = ptx::has_lane(warp.lacks_any_fence, lane),
                          .lacks_device_fence = ptx::has_lane(warp.lacks_device_fence, lane)};
  const auto found = stores_.find(key_of(address, request.record));
  if (found == stores_.end()) {
    if (stores_.size() < kMostLockedStores) stores_.emplace(key_of(address, request.record), store);
    return;
  }
  const LockedStore earlier = std::exchange(found->second, store);
  if (earlier.lock != store.lock || !atomic_locks_.contains(store.lock) || is_same_thread(earlier.side, store.side))
    return;

  Race race{.earlier = earlier.side,
            .later = store.side,
            .address = address,
            .width = request.access.width,
            .hazard = Hazard::unfenced_lock};
  for (const LockedStore* one : {&earlier, &store}) {
    race.related_site = one->taken_at;
    if (race.across_blocks() ? one->lacks_device_fence : one->lacks_any_fence) return races.add(race);
  }
}

}  // namespace cudalab::detectors
