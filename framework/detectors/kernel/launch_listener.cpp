#include "framework/detectors/kernel/launch_listener.hpp"

#include <algorithm>

#include "framework/detectors/kernel/counters/traffic.hpp"
#include "framework/detectors/kernel/races/overlap_rules.hpp"

namespace cudalab::detectors {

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
  blocks_[slot]->extern_arrays.clear();
  if (has_fences_) {
    blocks_[slot]->cached_reads.clear();
    locks_.start_block(slot);
  }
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
  SiteOnBuffer& known = state.by_buffer[access.allocation];
  if (known.traffic == nullptr) known = add_site_on_buffer(access);
  state.allocation = access.allocation;
  state.current = known;
  return state;
}

LaunchListener::SiteOnBuffer LaunchListener::add_site_on_buffer(const ptx::WarpAccess& access) {
  Traffic& traffic =
      traffic_.emplace_back(Traffic{.site = access.site,
                                    .footprint = footprint_class(access),
                                    .only_decides = access.value_use == ptx::ValueUse::branches_only,
                                    .waits = access.kind == ptx::AccessKind::atomic &&
                                             (access.polls || access.value_use == ptx::ValueUse::branches_only)});
  if (access.allocation != nullptr) traffic.buffer = access.allocation->id;
  const ShadowAddress start = traffic.buffer ? start_of(*traffic.buffer) : 0;

  BufferState& buffer = buffers_[access.allocation];
  buffer.written |= access.kind != ptx::AccessKind::load;
  buffer.loaded_read_only |= access.caching == ptx::Caching::read_only;

  InstructionUse& use = evidence_.instructions.emplace_back(
      InstructionUse{.site = access.site,
                     .scope = access.scope,
                     .record = record_of(access),
                     .first_address = start + access.offsets[first_lane(access.lanes)],
                     .ordering = access.ordering,
                     .value_use = access.value_use,
                     .exchanges = access.exchanges,
                     .extern_array = access.extern_array});
  return {.traffic = &traffic,
          .use = &use,
          .buffer = &buffer,
          .start = start,
          .footprint = footprint_bit(traffic.footprint)};
}

void LaunchListener::accessed(const ptx::WarpAccess& access) {
  if (access.lanes == 0) return;
  SiteState& site = state_of(access);
  const SiteOnBuffer& current = site.current;
  const unsigned warp = access.warp.warp;
  const std::uint64_t base = access.offsets[first_lane(access.lanes)];
  if (!site.pattern.fits(access, base)) change_pattern(site, access, base);
  Counters& counters = current.traffic->counters;
  if (access.copy != ptx::AsyncCopy::landed) count_request(access, site.pattern, base, counters);
  current.use->threads[warp] |= access.lanes;

  Block& block = *blocks_[access.warp.slot];
  if (access.space == ptx::Space::global && !access.polls) block.work.add(warp, access.lanes, access.width);
  MemoryRequest request{.access = access,
                        .pattern = site.pattern,
                        .address = current.start + base,
                        .record = current.use->record,
                        .footprint = current.footprint,
                        .clocks_in_use = clocks_in_use_,
                        .mixes_read_only = current.buffer->written && current.buffer->loaded_read_only};
  AccessRecord& record = request.record;
  record.block = block.clocks.block();
  record.time = block.clocks.now();
  record.warp = warp;

  const bool plain = record.atomicity == Atomicity::plain;
  if (plain && !record.writes())
    last_loads_[owner_of(request.address) % last_loads_.size()] = {record, request.address};
  if (access.space == ptx::Space::shared) {
    if (record.writes()) {
      block.writers.wrote(access, site.pattern, base);
    } else {
      counters[Counter::shared_exchanges] += block.writers.exchanges(access, site.pattern, base);
    }
    if (!evidence_.shares_extern_names && block.extern_arrays.must_follow(access)) {
      block.extern_arrays.follow(access, record, evidence_);
    }
    if (defer(block, site, request)) return;
  }
  if (!plain) follow_flags(request, block);
  if (has_fences_) follow_fenced_kernel(request, block);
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
  if (request.record.writes() || request.record.atomicity != Atomicity::plain ||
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

/// Any volatile or atomic access may be to a flag, a lock or a counter, and so may pass order between threads.
void LaunchListener::follow_flags(MemoryRequest& request, Block& block) {
  using ptx::Ordering;
  const ptx::WarpAccess& access = request.access;
  AccessRecord& record = request.record;
  BlockClocks& clocks = block.clocks;
  const bool releases = access.ordering == Ordering::release || access.ordering == Ordering::acquire_release;
  const bool acquires = access.ordering == Ordering::acquire || access.ordering == Ordering::acquire_release;
  if (record.writes() && releases) release_fence(access.warp, access.lanes, access.scope);
  if (acquires && access.scope != ptx::Scope::block) fenced_beyond_block_ = true;
  request.clocks_in_use = clocks_in_use_;
  record.time = clocks.now();
  record.set(Trait::signals, record.writes() && (releases || clocks.has_published(record.warp)));

  if (access.kind == ptx::AccessKind::atomic && !access.counts) note_guess(request);
  if (!clocks_in_use_) return;

  // An atomic whose result is not used tells its thread nothing. PTX calls it a reduction, and says that it is no read.
  const bool reads = access.kind == ptx::AccessKind::load || access.result_used;
  std::optional<BlockClocks::FlagRead> unfenced;
  if (!acquires) unfenced = {.site = record.site, .time = record.time, .is_volatile = !is_atomic(record.atomicity)};
  const bool stays_in_block = is_shared(request.address) || record.atomicity == Atomicity::block_atomic;
  ReleaseClocks* const device = stays_in_block ? nullptr : &release_clocks_;
  for (const LanePattern::Group& group : request.pattern.groups()) {
    if (record.writes()) clocks.write_flag(record.warp, request.address + group.distance, device);
    if (reads) clocks.read_flag(record.warp, request.address + group.distance, device, unfenced);
  }
}

/// The checks that only matter in a kernel with fences. They see every access, so other kernels skip them.
void LaunchListener::follow_fenced_kernel(MemoryRequest& request, Block& block) {
  const ptx::WarpAccess& access = request.access;
  const AccessRecord& record = request.record;
  if (access.polls || record.writes()) block.clocks.note_poll_or_write(record.warp, access.polls);
  locks_.follow(request, evidence_.races);
  if (record.writes() || record.atomicity != Atomicity::plain || access.caching != ptx::Caching::normal) return;
  if (block.clocks.unfenced_read(record.warp)) request.cached_reads = &block.cached_reads;
  if (access.space == ptx::Space::global) {
    block.cached_reads.add(request.address, request.pattern, record.site, block.clocks.observed(record.warp));
  }
}

void LaunchListener::note_guess(const MemoryRequest& request) {
  const LastLoad& load = last_loads_[owner_of(request.address) % last_loads_.size()];
  const AccessRecord& record = request.record;
  if (load.record.block != record.block || load.record.warp != record.warp || load.record.time != record.time) return;
  if (load.record.site >= sites_.size() || sites_[load.record.site] == nullptr) return;
  const auto groups = sites_[load.record.site]->pattern.groups();
  const auto same_address = [&](const LanePattern::Group& group) {
    return load.address + group.distance == request.address &&
           ptx::has_lane(group.lanes, first_lane(request.access.lanes));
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
    partial_barrier(slot, threads, std::nullopt);
  }
}

void LaunchListener::named_barrier_passed(std::uint32_t slot, unsigned barrier, std::span<const LaneMask> waited,
                                          std::span<const LaneMask>) {
  partial_barrier(slot, waited, barrier);
}

void LaunchListener::partial_barrier(std::uint32_t slot, std::span<const LaneMask> waited,
                                     std::optional<unsigned> barrier) {
  check_deferred(*blocks_[slot]);
  clocks_in_use_ = evidence_.has_named_barriers = true;
  blocks_[slot]->clocks.partial_barrier(waited, barrier);
}

void LaunchListener::barrier_arrived(const ptx::WarpId& warp, LaneMask lanes, unsigned barrier, ptx::Site site) {
  note_use(InstructionUse::Role::barrier_arrival, site, warp, lanes);
  check_deferred(*blocks_[warp.slot]);
  clocks_in_use_ = true;
  blocks_[warp.slot]->clocks.arrive(warp.warp, lanes, barrier);
}

void LaunchListener::warp_synced(const ptx::WarpId& warp, LaneMask lanes, ptx::Site site) {
  note_use(InstructionUse::Role::warp_barrier, site, warp, lanes);
  check_deferred(*blocks_[warp.slot]);
  blocks_[warp.slot]->clocks.sync_warp(warp.warp, lanes);
}

void LaunchListener::fenced(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope, ptx::Site site) {
  note_use(InstructionUse::Role::fence, site, warp, lanes).scope = scope;
  release_fence(warp, lanes, scope);
  Block& block = *blocks_[warp.slot];
  block.clocks.acquire_fence(warp.warp, scope);
  if (scope != ptx::Scope::block) block.cached_reads.fence();
  locks_.fence(warp, lanes, scope);
}

void LaunchListener::release_fence(const ptx::WarpId& warp, LaneMask lanes, ptx::Scope scope) {
  check_deferred(*blocks_[warp.slot]);
  clocks_in_use_ = true;
  fenced_beyond_block_ |= scope != ptx::Scope::block;
  blocks_[warp.slot]->clocks.release_fence(warp.warp, lanes, scope);
}

InstructionUse& LaunchListener::note_use(InstructionUse::Role role, ptx::Site site, const ptx::WarpId& warp,
                                         LaneMask lanes) {
  InstructionUse*& use = synchronisations_[site];
  if (use == nullptr) use = &evidence_.instructions.emplace_back(InstructionUse{.role = role, .site = site});
  use->threads[warp.warp] |= lanes;
  return *use;
}

void LaunchListener::faulted(const ptx::Fault& fault) { evidence_.faults.push_back(fault); }

const Evidence& LaunchListener::evidence() {
  evidence_.overflowed = global_.overflowed();
  return evidence_;
}

}  // namespace cudalab::detectors
