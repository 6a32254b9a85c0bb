#include "framework/trace/conflicts.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "framework/trace/interval_map.hpp"

// The method: for each buffer, an interval map holds the latest reads and writes of every stretch of bytes. Operations
// are visited in trace order, and each access is compared with those that are filed under its bytes.
//
// Invariant: an access is dropped only when a later one "stands in" for it: the later one is ordered after it, covers
// its bytes, and conflicts with everything that it conflicts with. The one exception is kUnorderedKept, which applies
// only where a race is already known.

namespace cudalab {
namespace {

constexpr std::size_t kListedForEachLinePair = 256;
/// Once this many conflicts are listed, each further pair of lines gets only one.
constexpr std::size_t kManyConflicts = 50'000;
/// A footprint of more ranges is filed under its bounds, and compared byte by byte only when order is lacking.
constexpr std::uint64_t kMostRangesFiled = 64;
/// A write stands in for what came before it. Of the accesses that it races with, it keeps only this many beside it.
constexpr std::size_t kUnorderedKept = 32;

struct Filed {
  BufferUse use;
  bool solid = true;  ///< It touches every byte of the stretch that it is filed under.
};

/// Whether everything that conflicts with `older` conflicts with `newer` too.
bool stands_in_for(const Filed& newer, const Filed& older) {
  if (newer.use.mode() != AccessMode::write) {
    if (newer.use.mode() != older.use.mode()) return false;
    const Access &a = *newer.use.access, &b = *older.use.access;
    if (a.scope != b.scope || a.only_decides != b.only_decides) return false;
  }
  return newer.solid || (!older.solid && newer.use.access->bytes == older.use.access->bytes);
}

class FiledUses {
 public:
  const std::vector<Filed>& all() const { return filed_; }

  /// Now and then drops those that a later one of the same chain stands in for.
  void add(const Filed& newest, const Order& order) {
    filed_.push_back(newest);
    if (filed_.size() < tidy_at_) return;
    // The candidates are the chain's latest use, and its latest use with the same bounds, as in a loop over columns.
    std::map<std::uint32_t, Filed> latest;
    std::map<std::tuple<std::uint32_t, AccessMode, std::uint64_t, std::uint64_t>, Filed> latest_alike;
    std::vector<Filed> kept;
    for (auto older = filed_.rbegin(); older != filed_.rend(); ++older) {
      const auto is_replaced = [&](auto& candidates, const auto& key) {
        const auto [newer, first] = candidates.try_emplace(key, *older);
        return !first && stands_in_for(newer->second, *older);
      };
      const std::uint32_t chain = order.chain_of(older->use.op);
      const ByteRange bounds = older->solid ? ByteRange() : older->use.access->bytes.bounds();
      if (is_replaced(latest, chain)) continue;
      if (!is_replaced(latest_alike, std::tuple(chain, older->use.mode(), bounds.begin, bounds.end)))
        kept.push_back(*older);
    }
    filed_.assign(kept.rbegin(), kept.rend());
    tidy_at_ = std::max<std::size_t>(8, 2 * filed_.size());
  }

 private:
  std::vector<Filed> filed_;
  std::size_t tidy_at_ = 8;
};

struct Stretch {
  FiledUses reads, writes;

  void add(const Filed& filed, const Order& order) {
    (cudalab::writes(filed.use.mode()) ? writes : reads).add(filed, order);
  }
};

class ConflictFinder {
 public:
  ConflictFinder(const Trace& trace, const Order& order)
      : trace_(trace), order_(order), history_(trace.buffers.size()) {}

  Conflicts find() && {
    for (OpId id = 0; id < trace_.operations.size(); ++id) {
      const Operation& op = trace_.operations[id];
      if (op.buffer && trace_.buffers[*op.buffer].pooled &&
          (op.kind == OpKind::allocate || op.kind == OpKind::release)) {
        file(*op.buffer, {0, trace_.buffers[*op.buffer].size}, {{id}});
      }
      for (const Access& access : op.accesses) file_access({id, &access});
      std::sort(needed_.begin(), needed_.end());
      needed_.erase(std::unique(needed_.begin(), needed_.end()), needed_.end());
      for (const OpId earlier : needed_) found_.dependences.push_back({earlier, id});
      needed_.clear();
    }
    return std::move(found_);
  }

 private:
  void file_access(BufferUse use) {
    const Access& access = *use.access;
    if (access.bytes.range_count() > kMostRangesFiled) return file(access.buffer, access.bytes.bounds(), {use, false});
    access.bytes.for_each([&](ByteRange range) { file(access.buffer, range, {use}); });
  }

  void file(BufferId buffer, ByteRange range, const Filed& newest) {
    if (range.size() == 0) return;
    const BufferUse& use = newest.use;
    bool racing = false;
    history_[buffer].read(range, [&](ByteRange, const Stretch& stretch) {
      for (const Filed& older : stretch.writes.all()) racing |= meet(buffer, older, newest);
      if (!writes(use.mode())) return;
      for (const Filed& older : stretch.reads.all()) racing |= meet(buffer, older, newest);
    });
    const bool replaces = newest.solid && use.mode() == AccessMode::write;
    if (replaces && !racing) history_[buffer].assign(range, {});
    history_[buffer].update(range, [&](Stretch& stretch) {
      if (replaces && racing) stretch = racing_with(use.op, stretch);
      stretch.add(newest, order_);
    });
  }

  Stretch racing_with(OpId op, const Stretch& stretch) const {
    Stretch kept;
    for (const FiledUses* uses : {&stretch.reads, &stretch.writes}) {
      const std::vector<Filed>& all = uses->all();
      for (std::size_t i = all.size() - std::min(all.size(), kUnorderedKept); i < all.size(); ++i) {
        if (!order_.before_or_same(all[i].use.op, op)) kept.add(all[i], order_);
      }
    }
    return kept;
  }

  /// Returns whether the two are unordered.
  bool meet(BufferId buffer, const Filed& older, const Filed& newest) {
    const BufferUse &earlier = older.use, &later = newest.use;
    if (earlier.op == later.op) return false;
    const bool both_add = earlier.mode() == AccessMode::atomic_write && later.mode() == AccessMode::atomic_write;
    const bool safe = may_run_together(earlier, later);
    const bool is_counter = both_add && safe && !is_volatile(earlier) && !is_volatile(later) && !fenced(earlier.op);
    if (is_counter) return false;  // The order of its updates does not matter.
    if (order_.before(earlier.op, later.op)) {
      needed_.push_back(earlier.op);
      return false;
    }
    if (frees_unused(trace_.operations[earlier.op], trace_.operations[later.op])) return false;
    list_unordered({buffer, earlier, later}, safe, older.solid && newest.solid);
    return true;
  }

  static bool is_volatile(const BufferUse& use) { return use.access->scope == AtomicScope::none; }

  /// Whether two accesses of different operations need no order between them.
  bool may_run_together(const BufferUse& a, const BufferUse& b) const {
    if (!is_atomic(a.mode()) || !is_atomic(b.mode())) return false;
    const auto has_scope = [&](AtomicScope scope) { return a.access->scope == scope || b.access->scope == scope; };
    if (has_scope(AtomicScope::block)) return false;
    if (!writes(a.mode()) || !writes(b.mode())) return true;  // A flag and its reader.
    // Two stores are a handshake, and no race, if one side waits on the same bytes for its turn.
    if (has_scope(AtomicScope::none)) return polls(a.op, *b.access) || polls(b.op, *a.access);
    const bool against_host = trace_.operations[a.op].runs_on_host() || trace_.operations[b.op].runs_on_host();
    return !against_host || !has_scope(AtomicScope::device);
  }

  bool polls(OpId id, const Access& flag) const {
    return std::ranges::any_of(trace_.operations[id].accesses, [&](const Access& access) {
      return access.mode == AccessMode::atomic_read && access.buffer == flag.buffer &&
             !access.bytes.intersection(flag.bytes).empty();
    });
  }

  /// cudaFree must follow a pooled buffer's accesses, but need not wait for the allocation itself.
  bool frees_unused(const Operation& earlier, const Operation& later) const {
    return earlier.kind == OpKind::allocate && later.kind == OpKind::release &&
           trace_.tracks[later.track].kind == TrackKind::host_thread;
  }

  void list_unordered(const Conflict& conflict, bool safe, bool surely_overlaps) {
    const BufferUse &earlier = conflict.earlier, &later = conflict.later;
    std::vector<Conflict>& list = safe ? found_.signals : found_.races;
    if (!list.empty() && same_sides(list.back(), earlier, later)) return;
    std::size_t& listed = listed_[{line_of(earlier), line_of(later), safe}];
    const std::size_t most = list.size() < kManyConflicts ? kListedForEachLinePair : 1;
    if (listed >= most || (!surely_overlaps && common_bytes(trace_, conflict).empty())) return;
    ++listed;
    list.push_back(conflict);
  }

  static bool same_sides(const Conflict& known, const BufferUse& earlier, const BufferUse& later) {
    return known.earlier.op == earlier.op && known.later.op == later.op && known.earlier.access == earlier.access &&
           known.later.access == later.access;
  }

  bool fenced(OpId id) const {
    const Operation& op = trace_.operations[id];
    return op.kernel ? op.kernel->fenced : op.runs_on_host();
  }

  int line_of(const BufferUse& use) const {
    const Operation& op = trace_.operations[use.op];
    return op.runs_on_host() && use.access != nullptr ? use.access->at.line : op.at.line;
  }

  const Trace& trace_;
  const Order& order_;
  std::vector<IntervalMap<Stretch>> history_;
  std::vector<OpId> needed_;
  std::map<std::tuple<int, int, bool>, std::size_t> listed_;
  Conflicts found_;
};

}  // namespace

Conflicts find_conflicts(const Trace& trace, const Order& order) { return ConflictFinder(trace, order).find(); }

ByteSet common_bytes(const Trace& trace, const Conflict& conflict) {
  const ByteSet whole({0, trace.buffers[conflict.buffer].size});
  const auto bytes = [&](const BufferUse& use) -> const ByteSet& {
    return use.access != nullptr ? use.access->bytes : whole;
  };
  return bytes(conflict.earlier).intersection(bytes(conflict.later));
}

}  // namespace cudalab
