#include "framework/detectors/kernel/races/shadow.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace cudalab::detectors {
namespace {

constexpr Stamp kHighestFloor = kFarApart / 8;

template <class Cell>
void spread_cells(const std::vector<Cell>& wide, std::vector<Cell>& narrow, unsigned bits) {
  for (std::size_t cell = 0; cell < narrow.size(); ++cell) narrow[cell] = wide[cell >> bits];
}

/// Calls `visit(modes, range)` for each run of cells that were touched alike.
template <class Visit>
void for_mode_runs(const ShadowPage& page, Visit visit) {
  const std::vector<Modes>& modes = page.modes;
  const bool uniform = std::memcmp(modes.data(), modes.data() + 1, modes.size() - 1) == 0;
  for (auto begin = modes.begin(); begin != modes.end();) {
    const auto end = uniform ? modes.end() : std::find_if(begin, modes.end(), [&](Modes m) { return m != *begin; });
    const auto offset = [&](auto cell) { return static_cast<std::uint64_t>(cell - modes.begin()) << page.cell_bits; };
    if (*begin != Modes{}) visit(*begin, ByteRange{offset(begin), offset(end)});
    begin = end;
  }
}

}  // namespace

std::vector<Stamp> ShadowPool::take(unsigned cell_bits) {
  std::vector<Stamp> plane;
  if (auto& spare = spare_.at(cell_bits); !spare.empty()) {
    plane = std::move(spare.back());
    spare.pop_back();
    plane.clear();
  }
  plane.resize(kPageBytes >> cell_bits);
  return plane;
}

void ShadowPool::give_back(unsigned cell_bits, std::vector<Stamp> plane) {
  // Beyond this, planes of one width would lie idle beside those that the next launch needs of another.
  constexpr std::size_t kMostSpareBytes = 16 << 20;
  auto& spare = spare_.at(cell_bits);
  if (!plane.empty() && spare.size() * plane.size() * sizeof(Stamp) < kMostSpareBytes) {
    spare.push_back(std::move(plane));
  }
}

Shadow::~Shadow() {
  for (auto& [number, page] : pages_) {
    for (std::vector<Stamp>& plane : page.storage) pool_.give_back(page.cell_bits, std::move(plane));
  }
}

ShadowPage& Shadow::find_page(Place place, unsigned cell_bits) {
  const std::uint64_t number = place >> kPageBits;
  const auto [entry, fresh] = pages_.try_emplace(number);
  ShadowPage& page = entry->second;
  if (fresh) {
    page.cell_bits = cell_bits;
    if (!is_shared(place)) page.modes.assign(page.cell_count(), Modes{});
  } else if (page.cell_bits > cell_bits) {
    split(page, cell_bits);
  }
  recent_pages_[slot_of(number)] = {number, &page};
  return page;
}

Stamp* Shadow::add_plane(ShadowPage& page, Plane which) {
  cells_ += page.cell_count();
  page.storage[which] = pool_.take(page.cell_bits);
  return page.planes[which] = page.storage[which].data();
}

void Shadow::split(ShadowPage& page, unsigned cell_bits) {
  const unsigned wide_bits = std::exchange(page.cell_bits, cell_bits);
  for (unsigned which = 0; which < kPlaneCount; ++which) {
    if (page.planes[which] == nullptr) continue;
    std::vector<Stamp> wide = std::move(page.storage[which]);
    cells_ -= wide.size();
    add_plane(page, static_cast<Plane>(which));
    spread_cells(wide, page.storage[which], wide_bits - cell_bits);
    pool_.give_back(wide_bits, std::move(wide));
  }
  if (page.modes.empty()) return;
  const std::vector<Modes> wide = std::exchange(page.modes, std::vector<Modes>(page.cell_count()));
  spread_cells(wide, page.modes, wide_bits - cell_bits);
}

template <class Visit>
void Shadow::for_stamps(Visit visit) {
  for (auto& [number, page] : pages_) {
    for (unsigned which = 0; which < kTally; ++which) {
      for (Stamp& stamp : page.storage[which]) visit(stamp);
    }
  }
}

void Shadow::forget() {
  floor_ += actors_.size() * kWarpSize;
  actors_.clear();
  if (floor_ < kHighestFloor) return;
  for_stamps([](Stamp& stamp) { stamp = 0; });
  floor_ = kWarpSize;
}

void Shadow::collect() {
  const Stamp floor = floor_;
  std::vector<std::uint32_t> renumbered(actors_.size());
  std::vector<Actor> kept;
  for_stamps([&](Stamp& stamp) {
    const Stamp bare = stamp & ~kFarApart;
    if (bare < floor) return;
    std::uint32_t& first = renumbered[(bare - floor) / kWarpSize];
    if (first == 0) {
      first = floor + kept.size() * kWarpSize;
      kept.push_back(actor(bare));
    }
    stamp = (stamp & kFarApart) | (first + bare % kWarpSize);
  });
  actors_ = std::move(kept);
  if (actors_.size() > kMostActors - kMostActors / 8) {
    overflowed_ = true;
    forget();
  }
  last_kept_ = actors_.size();
}

std::vector<Access> Shadow::footprints() const {
  std::map<Place, const ShadowPage*> in_order;
  for (const auto& [number, page] : pages_) in_order.emplace(number << kPageBits, &page);

  constexpr std::array kModes{AccessMode::read, AccessMode::write, AccessMode::atomic_read, AccessMode::atomic_write};
  std::map<BufferId, std::array<ByteSet, kModes.size()>> touched;
  for (const auto& entry : in_order) {
    auto& sets = touched[buffer_of(entry.first)];
    const std::uint64_t start = offset_of(entry.first);
    for_mode_runs(*entry.second, [&](Modes modes, ByteRange range) {
      for (std::size_t i = 0; i < kModes.size(); ++i) {
        if (with(modes, kModes[i]) == modes) sets[i].append({start + range.begin, start + range.end});
      }
    });
  }

  std::vector<Access> accesses;
  for (auto& [buffer, sets] : touched) {
    for (std::size_t i = 0; i < kModes.size(); ++i) {
      if (!sets[i].empty()) accesses.push_back({.buffer = buffer, .mode = kModes[i], .bytes = std::move(sets[i])});
    }
  }
  return accesses;
}

}  // namespace cudalab::detectors
