#include "framework/detectors/kernel/footprint.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "framework/detectors/kernel/races/overlap_rules.hpp"

namespace cudalab::detectors {
namespace {

struct FootprintRow {
  FootprintClass kind;
  FootprintBit bit;
};

/// Most buffers only see plain accesses, and so need only one byte for each cell.
constexpr FootprintRow kFootprintRows[] = {
    {{AccessMode::read}, {kPlainFootprint, FootprintBits{1}}},
    {{AccessMode::write}, {kPlainFootprint, FootprintBits{2}}},
    {{AccessMode::atomic_read, AtomicScope::system}, {kAtomicFootprint, FootprintBits{1}}},
    {{AccessMode::atomic_read, AtomicScope::device}, {kAtomicFootprint, FootprintBits{2}}},
    {{AccessMode::atomic_read, AtomicScope::block}, {kAtomicFootprint, FootprintBits{4}}},
    {{AccessMode::atomic_read, AtomicScope::none}, {kAtomicFootprint, FootprintBits{8}}},
    {{AccessMode::atomic_write, AtomicScope::system}, {kAtomicFootprint, FootprintBits{16}}},
    {{AccessMode::atomic_write, AtomicScope::device}, {kAtomicFootprint, FootprintBits{32}}},
    {{AccessMode::atomic_write, AtomicScope::block}, {kAtomicFootprint, FootprintBits{64}}},
    {{AccessMode::atomic_write, AtomicScope::none}, {kAtomicFootprint, FootprintBits{128}}},
};

AtomicScope scope_of(const ptx::WarpAccess& access) {
  if (atomicity_of(access) == Atomicity::volatile_access) return AtomicScope::none;
  if (access.scope == ptx::Scope::block) return AtomicScope::block;
  return access.scope == ptx::Scope::device ? AtomicScope::device : AtomicScope::system;
}

/// Calls `visit(bits, range)` for each run of cells that were touched in the same ways.
template <class Visit>
void for_footprint_runs(const ShadowPage& page, FootprintPlane plane, Visit visit) {
  const std::vector<FootprintBits>& cells = page.*plane;
  if (cells.empty()) return;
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

FootprintBit footprint_bit(FootprintClass kind) {
  const auto matches = [&](const FootprintRow& row) { return row.kind == kind; };
  return std::find_if(std::begin(kFootprintRows), std::end(kFootprintRows), matches)->bit;
}

std::vector<Access> footprint_of(const Shadow& global_memory) {
  std::map<ShadowAddress, const ShadowPage*> in_order;
  for (const auto& [number, page] : global_memory.pages()) in_order.emplace(number << kPageBits, &page);

  std::map<BufferId, std::array<ByteSet, std::size(kFootprintRows)>> touched;
  for (const auto& entry : in_order) {
    auto& sets = touched[buffer_of(entry.first)];
    const std::uint64_t start = offset_of(entry.first);
    for (const FootprintPlane plane : {kPlainFootprint, kAtomicFootprint}) {
      for_footprint_runs(*entry.second, plane, [&](FootprintBits bits, ByteRange range) {
        for (std::size_t i = 0; i < sets.size(); ++i) {
          const FootprintBit& row = kFootprintRows[i].bit;
          if (row.plane == plane && (bits | row.bit) == bits) sets[i].append({start + range.begin, start + range.end});
        }
      });
    }
  }

  std::vector<Access> accesses;
  for (auto& [buffer, sets] : touched) {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (sets[i].empty()) continue;
      accesses.push_back({.buffer = buffer,
                          .mode = kFootprintRows[i].kind.mode,
                          .bytes = std::move(sets[i]),
                          .scope = kFootprintRows[i].kind.scope});
    }
  }
  return accesses;
}

}  // namespace cudalab::detectors
