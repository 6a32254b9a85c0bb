#include "framework/detectors/kernel/effort/block_sample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "framework/detectors/kernel/lane_sets.hpp"

namespace cudalab::detectors {
namespace {

constexpr unsigned kCacheLineBits = 11;
constexpr std::uint64_t kLineBytes = 128, kWordBytes = 4, kBanks = 32;

/// The addresses are sorted.
void count_groups(const std::uint64_t* begin, const std::uint64_t* end, SampledSite& site) {
  std::uint32_t largest = 0, in_sector = 0;
  for (const std::uint64_t* group = begin; group != end;) {
    const std::uint64_t* const next = std::upper_bound(group, end, *group);
    in_sector = std::max(in_sector, static_cast<std::uint32_t>(next - group));
    largest = std::max(largest, in_sector);
    if (next == end || *next / kSectorBytes != *group / kSectorBytes) site.atomic_passes += std::exchange(in_sector, 0);
    group = next;
  }
  site.largest_groups += largest;
}

std::uint32_t bank_passes(const std::uint64_t* begin, const std::uint64_t* end, std::uint32_t width) {
  std::array<std::uint8_t, kBanks> words{};
  std::uint64_t counted_until = 0;
  for (const std::uint64_t* address = begin; address != end; ++address) {
    const std::uint64_t past = (*address + width + kWordBytes - 1) / kWordBytes;
    for (std::uint64_t word = std::max(*address / kWordBytes, counted_until); word < past; ++word)
      ++words[word % kBanks];
    counted_until = past;
  }
  // The data goes back to the registers at 8 bytes for each lane in a pass.
  return std::max<std::uint32_t>(*std::max_element(words.begin(), words.end()), width / 8);
}

std::uint32_t count_sectors(const std::uint64_t* begin, const std::uint64_t* end) {
  std::uint32_t sectors = 1;
  for (; begin + 1 != end; ++begin) sectors += begin[0] / kSectorBytes != begin[1] / kSectorBytes ? 1 : 0;
  return sectors;
}

void keep_if_costliest(const ptx::WarpAccess& access, std::uint32_t cost, WarpRequest& kept) {
  if (std::pair(cost, std::popcount(access.lanes)) <= std::pair(kept.cost, std::popcount(kept.lanes))) return;
  kept = {.kind = access.kind == ptx::AccessKind::load    ? WarpRequest::Kind::load
                  : access.kind == ptx::AccessKind::store ? WarpRequest::Kind::store
                                                          : WarpRequest::Kind::atomic,
          .block = access.warp.block,
          .warp = access.warp.warp,
          .lanes = access.lanes,
          .width = access.width,
          .cost = cost};
  if (access.allocation != nullptr) kept.buffer = access.allocation->id;
  for_each_lane(access.lanes, [&](unsigned lane) { kept.offsets[lane] = access.offsets[lane]; });
}

}  // namespace

void BlockSample::add(const ptx::WarpAccess& access) {
  const bool is_shared = access.space == ptx::Space::shared;
  if (!wants(access.space) || access.lanes == 0 || access.copy == ptx::AsyncCopy::landed) return;
  ++(is_shared ? shared_requests_ : other_requests_);
  SampledSite& site = sites_[access.site];
  ++site.requests;

  std::array<std::uint64_t, kWarpSize> addresses{};
  std::uint64_t* const begin = addresses.data();
  std::uint64_t* end = begin;
  // Not the buffer's real address, which can differ between runs.
  const std::uint64_t start =
      is_shared ? 0 : (std::uint64_t{access.allocation->id} << 36) + access.allocation->buffer.address % 256;
  for_each_lane(access.lanes, [&](unsigned lane) {
    *end = start + access.offsets[lane];
    site.alignment |= 1U << (*end++ / kWordBytes % 4);
  });
  if (!std::is_sorted(begin, end)) std::sort(begin, end);
  if (access.kind == ptx::AccessKind::atomic) count_groups(begin, end, site);
  end = std::unique(begin, end);
  if (access.space == ptx::Space::constant) {
    site.passes += end - begin;
    return;
  }
  const std::uint32_t passes = bank_passes(begin, end, access.width);
  site.passes += passes;
  keep_if_costliest(access, is_shared ? passes : count_sectors(begin, end), site.costliest);
  if (is_shared) return;
  const bool bypasses = access.kind != ptx::AccessKind::load || access.ordering != ptx::Ordering::weak ||
                        access.caching == ptx::Caching::bypass;
  use_cache(begin, end, bypasses, site);
}

std::vector<WarpRequest> BlockSample::costliest_requests(const ptx::Execution& execution) const {
  std::map<std::tuple<SourceLine, WarpRequest::Kind, std::optional<BufferId>>, const WarpRequest*> by_line;
  for (const auto& [site, sampled] : sites_) {
    const WarpRequest& request = sampled.costliest;
    if (request.lanes == 0 || !execution.line_of(site).known()) continue;
    const WarpRequest*& kept = by_line[{execution.line_of(site), request.kind, request.buffer}];
    if (kept == nullptr || request.cost > kept->cost) kept = &request;
  }
  std::vector<WarpRequest> requests;
  requests.reserve(by_line.size());
  for (const auto& [key, request] : by_line) requests.emplace_back(*request).at = std::get<SourceLine>(key);
  return requests;
}

void BlockSample::use_cache(const std::uint64_t* begin, const std::uint64_t* end, bool bypasses, SampledSite& site) {
  cache_.resize(std::size_t{1} << kCacheLineBits);
  bool missed = false;
  while (begin != end) {
    const std::uint64_t number = *begin / kLineBytes;
    std::uint32_t sectors = 0;
    for (; begin != end && *begin / kLineBytes == number; ++begin)
      sectors |= 1U << (*begin % kLineBytes / kSectorBytes);
    std::uint64_t hash = number * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    Line& line = cache_[hash >> (64 - kCacheLineBits)];
    if (const auto tag = static_cast<std::uint32_t>(hash >> 16); line.tag != tag) line = {.tag = tag};
    const std::uint32_t absent = bypasses ? sectors : sectors & ~line.sectors;
    line.sectors |= sectors;
    ++site.lines;
    site.missed_sectors += std::popcount(absent);
    site.missed_lines += absent != 0 ? 1 : 0;
    missed |= absent != 0;
  }
  site.misses += missed ? 1 : 0;
}

}  // namespace cudalab::detectors
