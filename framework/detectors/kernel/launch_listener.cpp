#include "framework/detectors/kernel/launch_listener.hpp"

#include <algorithm>

#include "framework/detectors/kernel/counters/traffic.hpp"
#include "framework/detectors/kernel/races/overlap_rules.hpp"

namespace cudalab::detectors {

void LaunchListener::Block::forget_accesses() {
  shared.forget();
  filter.clear();
  only_loads = true;
}

LaunchListener::LaunchListener(std::uint32_t block_threads, ShadowPool& pool)
    : block_threads_(block_threads), pool_(pool), global_(pool), past_clocks_(block_threads) {}

void LaunchListener::block_started(std::uint64_t block, std::uint32_t slot) {
  while (blocks_.size() <= slot) {
    RaceFilter& filter = blocks_.emplace_back(std::make_unique<Block>(block_threads_, pool_))->filter;
    checks_every_cell_ ? filter.check_everything() : filter.expect_writes();
  }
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
                                             (access.polls || access.value_use == ptx::ValueUse::branches_only),
                                    .polls = access.polls});
  traffic.first_block = access.warp.block;
  if (access.allocation != nullptr) traffic.buffer = access.allocation->id;
  const ShadowAddress start = traffic.buffer ? start_of(*traffic.buffer) : 0;

  InstructionUse& use = evidence_.instructions.emplace_back(
      InstructionUse{.site = access.site,
                     .scope = access.scope,
                     .record = record_of(access),
                     .first_address = start + access.offsets[first_lane(access.lanes)],
                     .ordering = access.ordering,
                     .value_use = access.value_use,
                     .exchanges = access.exchanges,
                     .extern_array = access.extern_array});
  if (!traffic.buffer) return {.traffic = &traffic, .use = &use};

  const std::uint64_t size = access.allocation->buffer.size;
  BufferState& buffer = buffers_.try_emplace(*traffic.buffer, *traffic.buffer, pool_).first->second;
  buffer.written |= access.kind != ptx::AccessKind::load;
  has_unexpected_write_ |= buffer.written && !access.expects_writes;
  buffer.loaded_read_only |= access.caching == ptx::Caching::read_only;
  if (access.expects_writes) buffer.filter.expect_writes();
  if (buffer.filter.read().capacity() == 0) {
    constexpr std::uint64_t kBytesOfAThread = 64;
    buffer.filter.reserve(size);
    if (size / kBytesOfAThread <= launch_threads_) buffer.filter.expect_dense();
  }
  if (checks_every_cell_) buffer.filter.check_everything();
  return {.traffic = &traffic,
          .use = &use,
          .buffer = &buffer,
          .start = start,
          .atomic_footprint =
              is_atomic(traffic.footprint.mode) ? &buffer.footprint.bitmap_for(traffic.footprint, size) : nullptr};
}

inline RaceFilter::Check LaunchListener::check_in(Shadow& shadow, Block& block) {
  return {shadow, block.clocks, past_clocks_, patterns_, evidence_.races, cell_counters_};
}

[[gnu::always_inline]] inline MemoryRequest LaunchListener::request_of(const ptx::WarpAccess& access,
                                                                       const SiteState& site, std::uint64_t base,
                                                                       const Block& block) const {
  const SiteOnBuffer& current = site.current;
  MemoryRequest request{.access = access,
                        .pattern = *site.pattern,
                        .address = current.start + base,
                        .record = current.use->record,
                        .clocks_in_use = clocks_in_use_};
  request.record.block = block.clocks.block();
  request.record.time = block.clocks.now();
  request.record.warp = access.warp.warp;
  return request;
}

[[gnu::always_inline]] inline void LaunchListener::follow_global(const ptx::WarpAccess& access, const SiteState& site,
                                                                 std::uint64_t base, Block& block) {
  const SiteOnBuffer& current = site.current;
  const LanePattern& pattern = *site.pattern;
  BufferState& buffer = *current.buffer;
  if (access.space == ptx::Space::global) {
    if (!access.polls) block.work.add(access.warp.warp, access.lanes, access.width);
    count_global_request(access.kind, pattern, access.allocation->buffer.address + base, current.traffic->counters);
  } else {
    count_constant_request(pattern, current.traffic->counters);
  }
  const bool plain = current.use->record.atomicity == Atomicity::plain;
  if (plain && access.kind == ptx::AccessKind::load) {
    note_load(current, base, block, access.warp.warp);
    if (!has_fences_ && buffer.filter.absorbs_load(pattern, base, clocks_in_use_)) return;
  }

  MemoryRequest request = request_of(access, site, base, block);
  request.mixes_read_only = buffer.written && buffer.loaded_read_only;
  if (!plain) {
    const ByteMask bytes = pattern.bytes_at(base);
    if (current.atomic_footprint != nullptr) {
      current.atomic_footprint->add(bytes);
    } else {
      buffer.filter.mark_read(bytes);
    }
    follow_flags(request, block);
  }
  if (has_fences_) follow_fenced_kernel(request, block);
  buffer.filter.follow(request, check_in(global_, block));
}

[[gnu::always_inline]] inline void LaunchListener::follow_shared(const ptx::WarpAccess& access, const SiteState& site,
                                                                 std::uint64_t base, Block& block) {
  const SiteOnBuffer& current = site.current;
  const LanePattern& pattern = *site.pattern;
  const unsigned warp = access.warp.warp;
  Counters& counters = current.traffic->counters;
  if (access.copy != ptx::AsyncCopy::landed) count_shared_request(access.kind, pattern, base, counters);
  block.writers.reserve(base + pattern.reach());
  block.filter.reserve(base + pattern.reach());
  const bool plain = current.use->record.atomicity == Atomicity::plain, loads = access.kind == ptx::AccessKind::load;
  if (loads) {
    counters[Counter::shared_exchanges] += block.writers.exchanges(warp, pattern, base);
    if (plain) note_load(current, base, block, warp);
  } else {
    block.writers.wrote(warp, pattern, base);
  }
  block.only_loads &= plain && loads;

  MemoryRequest request = request_of(access, site, base, block);
  if (block.extern_arrays.must_follow(access) && !evidence_.shares_extern_names) {
    block.extern_arrays.follow(access, request.record, evidence_);
  }
  if (!plain) follow_flags(request, block);
  // While a block only reads its shared memory, no lock or flag can guard anything there.
  if (has_fences_ && !block.only_loads) follow_fenced_kernel(request, block);
  if (plain && loads && block.filter.absorbs_load(pattern, base, clocks_in_use_)) return;
  block.filter.follow(request, check_in(block.shared, block));
}

void LaunchListener::accessed(const ptx::WarpAccess& access) {
  if (access.lanes == 0) return;
  if (access.warp.block == sampled_block_) sample_.add(access);
  SiteState& site = state_of(access);
  const std::uint64_t base = access.offsets[first_lane(access.lanes)];
  if (access.shape == 0 || access.shape != site.shape) [[unlikely]] {
    site.shape = access.shape;
    patterns_.find(access, base, site.pattern);
  }
  site.current.use->threads[access.warp.warp] |= access.lanes;
  Block& block = *blocks_[access.warp.slot];
  access.allocation != nullptr ? follow_global(access, site, base, block) : follow_shared(access, site, base, block);
}

void LaunchListener::before_clocks_change(std::uint32_t slot) {
  Block& block = *blocks_[slot];
  block.filter.before_clocks_change(check_in(block.shared, block));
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
  before_clocks_change(access.warp.slot);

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
  if (load.block != record.block || load.warp != record.warp || load.time != record.time) return;
  if (load.site >= sites_.size() || sites_[load.site] == nullptr) return;
  const auto groups = sites_[load.site]->pattern->groups();
  const auto same_address = [&](const LanePattern::Group& group) {
    return load.address + group.distance == request.address &&
           ptx::has_lane(group.lanes, first_lane(request.access.lanes));
  };
  if (std::any_of(groups.begin(), groups.end(), same_address)) evidence_.guess_loads.insert(load.site);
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
  before_clocks_change(slot);
  clocks_in_use_ = evidence_.has_named_barriers = true;
  blocks_[slot]->clocks.partial_barrier(waited, barrier);
}

void LaunchListener::barrier_arrived(const ptx::WarpId& warp, LaneMask lanes, unsigned barrier, ptx::Site site) {
  note_use(InstructionUse::Role::barrier_arrival, site, warp, lanes);
  before_clocks_change(warp.slot);
  clocks_in_use_ = true;
  blocks_[warp.slot]->clocks.arrive(warp.warp, lanes, barrier);
}

void LaunchListener::warp_synced(const ptx::WarpId& warp, LaneMask lanes, ptx::Site site) {
  note_use(InstructionUse::Role::warp_barrier, site, warp, lanes);
  before_clocks_change(warp.slot);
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
  before_clocks_change(warp.slot);
  clocks_in_use_ = true;
  fenced_beyond_block_ |= scope != ptx::Scope::block;
  blocks_[warp.slot]->clocks.release_fence(warp.warp, lanes, scope);
}

InstructionUse& LaunchListener::note_use(InstructionUse::Role role, ptx::Site site, const ptx::WarpId& warp,
                                         LaneMask lanes) {
  if (site >= synchronisations_.size()) synchronisations_.resize(site + 1);
  InstructionUse*& use = synchronisations_[site];
  if (use == nullptr) use = &evidence_.instructions.emplace_back(InstructionUse{.role = role, .site = site});
  use->threads[warp.warp] |= lanes;
  return *use;
}

void LaunchListener::faulted(const ptx::Fault& fault) { evidence_.faults.push_back(fault); }

const Evidence& LaunchListener::evidence() {
  evidence_.overflowed = global_.overflowed();
  evidence_.stray_writes.clear();
  for (const auto& [id, buffer] : buffers_) {
    if (const auto& write = buffer.filter.stray_write()) evidence_.stray_writes.push_back(*write);
  }
  return evidence_;
}

MemoryUse LaunchListener::memory_use() const {
  MemoryUse use{.checks = global_.bytes_held()};
  for (const auto& [id, buffer] : buffers_) {
    use.checks += buffer.filter.bytes_held();
    use.buffers += buffer.filter.read().capacity();
  }
  return use;
}

std::vector<Access> LaunchListener::footprints() const {
  std::vector<Access> accesses;
  for (const auto& [id, buffer] : buffers_) buffer.footprint.list(id, buffer.filter, accesses);
  return accesses;
}

}  // namespace cudalab::detectors
