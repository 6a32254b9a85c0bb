#include "framework/detectors/kernel/launch_listener.hpp"

#include <algorithm>

#include "framework/detectors/kernel/counters/traffic.hpp"

namespace cudalab::detectors {
namespace {

bool is_strong(const ptx::WarpAccess& access) {
  return access.ordering != ptx::Ordering::weak || access.kind == ptx::AccessKind::atomic;
}

/// Any volatile store may be a signal: whoever polls it can be another launch, or the host.
AccessMode mode_of(const ptx::WarpAccess& access) {
  if (access.kind != ptx::AccessKind::load) return is_strong(access) ? AccessMode::atomic_write : AccessMode::write;
  const bool synchronises = access.ordering == ptx::Ordering::volatile_access ? access.polls : is_strong(access);
  return synchronises ? AccessMode::atomic_read : AccessMode::read;
}

Atomicity strong_atomicity(const MemoryRequest& request, const BlockClocks& clocks) {
  const ptx::WarpAccess& access = request.access;
  if (access.ordering != ptx::Ordering::volatile_access || access.kind == ptx::AccessKind::atomic) {
    return access.scope == ptx::Scope::block ? Atomicity::block_atomic : Atomicity::atomic;
  }
  // A whole warp that looks at one global word, as in `if (*found) return`, polls it too, if only once.
  const bool glances =
      !is_shared(request.address) && several_lanes(access.lanes) && request.pattern.groups().size() == 1;
  const bool flag =
      access.kind == ptx::AccessKind::load ? access.polls || glances : clocks.has_fenced(access.warp.warp);
  return flag ? Atomicity::volatile_flag : Atomicity::volatile_data;
}

}  // namespace

void LaunchListener::Block::forget_accesses() {
  shared.forget();
  deferred.clear();
  only_loads = true;
}

LaunchListener::LaunchListener(std::uint32_t block_threads, ShadowPool& pool)
    : block_threads_(block_threads), pool_(pool), global_(pool) {}

void LaunchListener::block_started(std::uint64_t block, std::uint32_t slot) {
  while (blocks_.size() <= slot) blocks_.push_back(std::make_unique<Block>(block_threads_, pool_));
  blocks_[slot]->clocks.start(block);
}

void LaunchListener::block_finished(std::uint32_t slot) {
  blocks_[slot]->forget_accesses();
  blocks_[slot]->work.move_to(work_share_);
}

inline LaunchListener::SiteState& LaunchListener::state_of(const ptx::WarpAccess& access) {
  SiteState* const state = access.site < sites_.size() ? sites_[access.site].get() : nullptr;
  return state != nullptr && state->allocation == access.allocation ? *state : switch_state(access);
}

LaunchListener::SiteState& LaunchListener::switch_state(const ptx::WarpAccess& access) {
  if (access.site >= sites_.size()) sites_.resize(access.site + 1);
  if (sites_[access.site] == nullptr) sites_[access.site] = std::make_unique<SiteState>();
  SiteState& state = *sites_[access.site];
  Traffic*& traffic = state.all_traffic[access.allocation];
  if (traffic == nullptr) {
    traffic = &traffic_.emplace_back(Traffic{.site = access.site, .mode = mode_of(access)});
    if (access.allocation != nullptr) traffic->buffer = access.allocation->id;
  }
  state.allocation = access.allocation;
  state.traffic = traffic;
  state.footprint = footprint_bit(traffic->mode);
  state.start = traffic->buffer ? start_of(*traffic->buffer) : 0;
  return state;
}

void LaunchListener::accessed(const ptx::WarpAccess& access) {
  if (access.lanes == 0) return;
  SiteState& site = state_of(access);
  const std::uint64_t base = access.offsets[first_lane(access.lanes)];
  if (!site.pattern.fits(access, base)) change_pattern(site, access, base);
  Counters& counters = site.traffic->counters;
  if (access.copy != ptx::AsyncCopy::landed) count_request(access, site.pattern, base, counters);

  Block& block = *blocks_[access.warp.slot];
  if (access.space == ptx::Space::global && !access.polls) block.work.add(access.warp.warp, access.lanes, access.width);
  const bool loads = access.kind == ptx::AccessKind::load;
  const AccessRecord record{access.site, block.clocks.block(), block.clocks.now(),
                            static_cast<std::uint8_t>(access.warp.warp), access.kind};
  MemoryRequest request{access, site.pattern, site.start + base, record, site.footprint, clocks_in_use_};
  if (loads && !is_strong(access))
    last_loads_[(request.address >> kOffsetBits) % last_loads_.size()] = {record, request.address};
  if (access.space == ptx::Space::shared) {
    if (loads) {
      counters[Counter::shared_exchanges] += block.writers.exchanges(access, site.pattern, base);
    } else {
      block.writers.wrote(access, site.pattern, base);
    }
    if (defer(block, site, request)) return;
  }
  if (is_strong(access)) synchronise(request, block.clocks);
  Shadow& shadow = access.space == ptx::Space::shared ? block.shared : global_;
  check_for_races(request, shadow, block.clocks, evidence_.races, cell_counters_);
}

void LaunchListener::change_pattern(SiteState& site, const ptx::WarpAccess& access, std::uint64_t base) {
  if (site.has_deferred) {
    // The deferred loads need the old pattern, so check them before it is replaced.
    for (const std::unique_ptr<Block>& block : blocks_) check_deferred(*block);
    site.has_deferred = site.defers = false;
  }
  site.pattern.analyse(access, base);
}

inline bool LaunchListener::defer(Block& block, SiteState& site, const MemoryRequest& request) {
  constexpr std::size_t kMostDeferred = 1 << 14;
  if (request.record.kind != ptx::AccessKind::load || is_strong(request.access) ||
      block.deferred.size() == kMostDeferred) {
    check_deferred(block);
    block.only_loads = false;
  }
  if (!block.only_loads || !site.defers) return false;
  block.deferred.push_back({request.record, request.address, request.access.used_bytes});
  return site.has_deferred = true;
}

void LaunchListener::check_deferred(Block& block) {
  for (const DeferredLoad& load : block.deferred) {
    SiteState& site = *sites_[load.record.site];
    site.defers = false;
    const ptx::WarpAccess access{.width = site.pattern.width(), .used_bytes = load.used_bytes};
    check_for_races({.access = access,
                     .pattern = site.pattern,
                     .address = load.address,
                     .record = load.record,
                     .clocks_in_use = clocks_in_use_},
                    block.shared, block.clocks, evidence_.races, cell_counters_);
  }
  block.deferred.clear();
}

// A write needs a fence before it to release, but any atomic or volatile read acquires: the programming guide's own
// last-block sum has no fence on the reading side.
void LaunchListener::synchronise(MemoryRequest& request, BlockClocks& clocks) {
  using ptx::Ordering;
  const ptx::WarpAccess& access = request.access;
  const bool writes = access.kind != ptx::AccessKind::load;
  const bool reads = access.kind != ptx::AccessKind::store;
  if (writes && (access.ordering == Ordering::release || access.ordering == Ordering::acquire_release)) {
    fenced(access.warp, access.lanes, access.scope);
  }
  if (access.ordering == Ordering::acquire && access.scope != ptx::Scope::block) fenced_beyond_block_ = true;
  request.clocks_in_use = clocks_in_use_;
  request.record.time = clocks.now();
  request.record.atomicity = strong_atomicity(request, clocks);
  request.record.counts = access.counts;

  if (access.kind == ptx::AccessKind::atomic && !access.counts) note_guess(request);
  if (access.polls || access.result_used) evidence_.has_flags = true;
  if (!clocks_in_use_) return;

  const bool stays_in_block = is_shared(request.address) || request.record.atomicity == Atomicity::block_atomic;
  ReleaseClocks* const device = stays_in_block ? nullptr : &release_clocks_;
  for (const LanePattern::Group& group : request.pattern.groups()) {
    if (writes) clocks.release(access.warp.warp, request.address + group.distance, device);
    if (reads) clocks.acquire(access.warp.warp, request.address + group.distance, device);
  }
}

void LaunchListener::note_guess(const MemoryRequest& request) {
  const LastLoad& load = last_loads_[(request.address >> kOffsetBits) % last_loads_.size()];
  const AccessRecord& record = request.record;
  if (load.record.block != record.block || load.record.warp != record.warp || load.record.time != record.time) return;
  if (load.record.site >= sites_.size() || sites_[load.record.site] == nullptr) return;
  const auto groups = sites_[load.record.site]->pattern.groups();
  const auto same_address = [&](const LanePattern::Group& group) {
    return load.address + group.distance == request.address;
  };
  if (std::any_of(groups.begin(), groups.end(), same_address)) evidence_.guess_loads.insert(load.record.site);
}

void LaunchListener::barrier_passed(std::uint32_t slot, std::span<const LaneMask> threads, bool everyone) {
  Block& block = *blocks_[slot];
  if (everyone) {
    for (std::size_t warp = 0; warp < threads.size(); ++warp) evidence_.missed_a_barrier[warp] |= ~threads[warp];
    block.clocks.full_barrier();
    block.forget_accesses();
  } else {
    check_deferred(block);
    clocks_in_use_ = true;
    block.clocks.partial_barrier(threads);
  }
}

void LaunchListener::warp_synced(const ptx::WarpId& warp, LaneMask lanes) {
  check_deferred(*blocks_[warp.slot]);
  blocks_[warp.slot]->clocks.sync_warp(warp.warp, lanes);
}

void LaunchListener::fenced(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope) {
  check_deferred(*blocks_[warp.slot]);
  clocks_in_use_ = true;
  fenced_beyond_block_ |= scope != ptx::Scope::block;
  blocks_[warp.slot]->clocks.fence(warp.warp, lanes, scope);
}

void LaunchListener::faulted(const ptx::Fault& fault) { evidence_.faults.push_back(fault); }

const Evidence& LaunchListener::evidence() {
  evidence_.overflowed = global_.overflowed();
  return evidence_;
}

}  // namespace cudalab::detectors
