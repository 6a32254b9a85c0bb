#include "framework/detectors/kernel/races/cached_reads.hpp"

#include "framework/detectors/kernel/races/block_clocks.hpp"

namespace cudalab::detectors {
namespace {

/// A real L1 cache holds about this many. Later sectors are not followed, which can turn an error into a warning.
constexpr std::size_t kMostCachedSectors = 4096;

std::uint8_t words_at(ShadowAddress address, std::uint32_t width) {
  return ((1U << (width + 3) / 4) - 1) << address % kSectorBytes / 4;
}

}  // namespace

void CachedReads::clear() {
  if (!sectors_.empty()) sectors_ = {};
  fences_ = 0;
}

void CachedReads::add(ShadowAddress first_lane, const LanePattern& pattern, ptx::Site site,
                      const VectorClock& observed) {
  if (sectors_.size() >= kMostCachedSectors) return;
  Sector* sector = nullptr;
  std::uint64_t number = 0;
  for (const LanePattern::Group& group : pattern.groups()) {
    const ShadowAddress address = first_lane + group.distance;
    if (sector == nullptr || number != address / kSectorBytes) {
      number = address / kSectorBytes;
      sector = &sectors_[number];
    }
    if (sector->latest.words == 0 || sector->fences_before_latest != fences_) {
      if (sector->older.words == 0) sector->older = sector->latest;
      sector->older.words |= sector->latest.words;
      sector->latest = {.observed = observed, .site = site};
      sector->fences_before_latest = fences_;
    }
    sector->latest.words |= words_at(address, pattern.width());
  }
}

std::optional<ptx::Site> CachedReads::load_before(const AccessRecord& write, unsigned lane,
                                                  ShadowAddress address) const {
  const auto found = sectors_.find(address / kSectorBytes);
  if (found == sectors_.end()) return std::nullopt;
  const Sector& sector = found->second;
  const std::uint8_t word = words_at(address, 1);
  const auto misses_write = [&](const Loads& loads) { return !BlockClocks::includes(loads.observed, write, lane); };
  if ((sector.older.words & word) != 0 && misses_write(sector.older)) return sector.older.site;
  const bool still_cached = sector.fences_before_latest == fences_ || (sector.latest.words & word) != 0;
  return still_cached && misses_write(sector.latest) ? std::optional(sector.latest.site) : std::nullopt;
}

}  // namespace cudalab::detectors
