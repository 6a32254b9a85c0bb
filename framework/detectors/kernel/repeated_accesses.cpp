#include "framework/detectors/kernel/counters/traffic.hpp"
#include "framework/detectors/kernel/launch_listener.hpp"

// Most requests repeat the last one of their instruction at another address, and cannot race. For these the listener
// already has the buffer and the pattern, so only the filter and the counters are left. Whatever `accessed` notes about
// a plain request must be noted here too, or the shortcut must return false.
namespace cudalab::detectors {

template <ptx::Space kSpace, ptx::AccessKind kKind>
[[gnu::flatten]] bool LaunchListener::repeat_in_buffer(ptx::AccessShortcut& shortcut, const ptx::WarpId& warp,
                                                       std::uint64_t base) {
  constexpr bool kLoads = kKind == ptx::AccessKind::load;
  const auto& site = static_cast<const SiteState&>(shortcut);
  LaunchListener& self = *site.listener;
  if (warp.block == self.sampled_block_ && self.sample_.wants(kSpace)) return false;
  const SiteOnBuffer& current = site.current;
  const LanePattern& pattern = *site.pattern;
  BufferState& buffer = *current.buffer;
  Block& block = *self.blocks_[warp.slot];
  if (!(kLoads && buffer.filter.absorbs_load(pattern, base, self.clocks_in_use_)) &&
      !buffer.filter.try_to_log<!kLoads>({current.use->record, pattern, base, warp.warp, self.clocks_in_use_,
                                          buffer.written && buffer.loaded_read_only},
                                         block.clocks)) {
    return false;
  }
  current.use->threads[warp.warp] |= pattern.lanes();
  if (kLoads) self.note_load(current, base, block, warp.warp);
  if (kSpace == ptx::Space::global) {
    block.work.add(warp.warp, pattern.lanes(), pattern.width());
    count_global_request(kKind, pattern, site.allocation->buffer.address + base, current.traffic->counters);
  } else {
    count_constant_request(pattern, current.traffic->counters);
  }
  return true;
}

template <ptx::AccessKind kKind>
[[gnu::flatten]] bool LaunchListener::repeat_in_shared(ptx::AccessShortcut& shortcut, const ptx::WarpId& warp,
                                                       std::uint64_t base) {
  constexpr bool kLoads = kKind == ptx::AccessKind::load;
  const auto& site = static_cast<const SiteState&>(shortcut);
  LaunchListener& self = *site.listener;
  const SiteOnBuffer& current = site.current;
  const LanePattern& pattern = *site.pattern;
  Block& block = *self.blocks_[warp.slot];
  if (block.extern_arrays.in_use() || (warp.block == self.sampled_block_ && self.sample_.wants(ptx::Space::shared)))
    return false;
  block.writers.reserve(base + pattern.reach());
  block.filter.reserve(base + pattern.reach());
  if (!block.filter.try_to_log<!kLoads>({current.use->record, pattern, base, warp.warp, self.clocks_in_use_},
                                        block.clocks) &&
      !(kLoads && block.filter.absorbs_load(pattern, base, self.clocks_in_use_))) {
    return false;
  }
  current.use->threads[warp.warp] |= pattern.lanes();
  Counters& counters = current.traffic->counters;
  count_shared_request(kKind, pattern, base, counters);
  if (kLoads) {
    self.note_load(current, base, block, warp.warp);
    counters[Counter::shared_exchanges] += block.writers.exchanges(warp.warp, pattern, base);
  } else {
    block.only_loads = false;
    block.writers.wrote(warp.warp, pattern, base);
  }
  return true;
}

bool LaunchListener::reshape(ptx::AccessShortcut& shortcut, std::uint64_t shape) {
  auto& site = static_cast<SiteState&>(shortcut);
  if (site.shape == shape) return true;
  if (!patterns_.recall(shape, site.pattern)) return false;
  site.shape = shape;
  return true;
}

ptx::AccessShortcut* LaunchListener::shortcut_after(const ptx::WarpAccess& access) {
  using enum ptx::AccessKind;
  using enum ptx::Space;
  if (has_fences_ || checks_every_cell_ || access.polls || access.extern_array != 0) return nullptr;
  SiteState& site = *sites_[access.site];
  site.listener = this;
  const bool loads = access.kind == load;
  if (access.space == shared) {
    site.announce = loads ? repeat_in_shared<load> : repeat_in_shared<store>;
  } else if (access.space == global) {
    site.announce = loads ? repeat_in_buffer<global, load> : repeat_in_buffer<global, store>;
  } else {
    site.announce = loads ? repeat_in_buffer<constant, load> : nullptr;
  }
  return site.announce != nullptr ? &site : nullptr;
}

}  // namespace cudalab::detectors
