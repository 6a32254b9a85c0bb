#include "framework/detectors/kernel/footprint.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "framework/detectors/kernel/races/overlap_rules.hpp"

namespace cudalab::detectors {
namespace {

/// Entry i has bit i of FootprintBits.
constexpr std::array kFootprintClasses{FootprintClass{AccessMode::read},
                                       FootprintClass{AccessMode::write},
                                       FootprintClass{AccessMode::atomic_read, AtomicScope::system},
                                       FootprintClass{AccessMode::atomic_read, AtomicScope::device},
                                       FootprintClass{AccessMode::atomic_read, AtomicScope::block},
                                       FootprintClass{AccessMode::atomic_read, AtomicScope::none},
                                       FootprintClass{AccessMode::atomic_write, AtomicScope::system},
                                       FootprintClass{AccessMode::atomic_write, AtomicScope::device},
                                       FootprintClass{AccessMode::atomic_write, AtomicScope::block},
                                       FootprintClass{AccessMode::atomic_write, AtomicScope::none}};
static_assert(kFootprintClasses.size() <= 8 * sizeof(FootprintBits));

AtomicScope scope_of(const ptx::WarpAccess& access) {
  if (atomicity_of(access) == Atomicity::volatile_access) return AtomicScope::none;
  if (access.scope == ptx::Scope::block) return AtomicScope::block;
  return access.scope == ptx::Scope::device ? AtomicScope::device : AtomicScope::system;
}

constexpr FootprintBits bit_at(std::size_t index) { return static_cast<FootprintBits>(1U << index); }

/// Calls `visit(bits, range)` for each run of cells that were touched in the same ways.
template <class Visit>
void for_footprint_runs(const ShadowPage& page, Visit visit) {
  const std::vector<FootprintBits>& cells = page.footprint;
  const bool uniform = std::memcmp(cells.data(), cells.data() + 1, (cells.size() - 1) * sizeof(FootprintBits)) == 0;
  for (auto begin = cells.begin(); begin != cells.end();) {
    const auto differs = [&](FootprintBits bits) { return bits != *begin; };
    const auto end = uniform ? cells.end() : std::find_if(begin, cells.end(), differs);
    const auto offset = [&](auto cell) { return static_cast<std::uint64_t>(cell - cells.begin()) << page.cell_bits; };
    if (*begin != FootprintBits{}) visit(*begin, ByteRange{offset(begin), offset(end)});
    begin = end;
  }
}

}  // namespace

FootprintClass footprint_class(const ptx::WarpAccess& access) {
  const Atomicity atomicity = atomicity_of(access);
  const bool loads = access.kind == ptx::AccessKind::load;
  if (atomicity == Atomicity::plain) return {loads ? AccessMode::read : AccessMode::write};
  // Any volatile store may set a flag, because its reader can be another launch or the host. A volatile load that is
  // used as data is an ordinary read.
  const bool reads_flag = access.polls || access.value_use == ptx::ValueUse::branches_only;
  if (loads && atomicity == Atomicity::volatile_access && !reads_flag) return {AccessMode::read};
  return {loads ? AccessMode::atomic_read : AccessMode::atomic_write, scope_of(access)};
}

FootprintBits footprint_bit(FootprintClass kind) {
  return bit_at(std::find(kFootprintClasses.begin(), kFootprintClasses.end(), kind) - kFootprintClasses.begin());
}

std::vector<Access> footprint_of(const Shadow& global_memory) {
  std::map<ShadowAddress, const ShadowPage*> in_order;
  for (const auto& [number, page] : global_memory.pages()) in_order.emplace(number << kPageBits, &page);

  std::map<BufferId, std::array<ByteSet, kFootprintClasses.size()>> touched;
  for (const auto& entry : in_order) {
    auto& sets = touched[buffer_of(entry.first)];
    const std::uint64_t start = offset_of(entry.first);
    for_footprint_runs(*entry.second, [&](FootprintBits bits, ByteRange range) {
      for (std::size_t i = 0; i < sets.size(); ++i) {
        if ((bits | bit_at(i)) == bits) sets[i].append({start + range.begin, start + range.end});
      }
    });
  }

  std::vector<Access> accesses;
  for (auto& [buffer, sets] : touched) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (sets[i].empty()) continue;
      accesses.push_back({.buffer = buffer,
                          .mode = kFootprintClasses[i].mode,
                          .bytes = std::move(sets[i]),
                          .scope = kFootprintClasses[i].scope});
    }
  }
  return accesses;
}

}  // namespace cudalab::detectors
