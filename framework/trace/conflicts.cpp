#include "framework/trace/conflicts.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "framework/trace/interval_map.hpp"

namespace cudalab {
namespace {

constexpr std::size_t kListedForEachLinePair = 256;
/// A footprint of more ranges is filed under its bounds, and compared byte by byte only when order is lacking.
constexpr std::uint64_t kMostRangesFiled = 64;
/// A write stands in for what came before it. Of the touches that it races with, it keeps only this many beside it.
constexpr std::size_t kUnorderedKept = 32;

struct Filed {
  BufferUse touch;
  bool solid = true;  ///< It touches every byte of the stretch that it is filed under.
};

/// Whether everything that conflicts with `older` conflicts with `newer` too.
bool stands_in_for(const Filed& newer, const Filed& older) {
  if (newer.touch.mode() != AccessMode::write && newer.touch.mode() != older.touch.mode()) return false;
  return newer.solid || (!older.solid && newer.touch.access->bytes == older.touch.access->bytes);
}

class Touches {
 public:
  const std::vector<Filed>& all() const { return filed_; }

  /// Now and then drops those that a later one of the same chain stands in for.
  void add(const Filed& newest, const Order& order) {
    filed_.push_back(newest);
    if (filed_.size() < tidy_at_) return;
    std::map<std::uint32_t, Filed> latest;
    std::vector<Filed> kept;
    for (auto older = filed_.rbegin(); older != filed_.rend(); ++older) {
      const auto [newer, first] = latest.try_emplace(order.chain_of(older->touch.op), *older);
      if (first || !stands_in_for(newer->second, *older)) kept.push_back(*older);
    }
    filed_.assign(kept.rbegin(), kept.rend());
    tidy_at_ = std::max<std::size_t>(8, 2 * filed_.size());
  }

 private:
  std::vector<Filed> filed_;
  std::size_t tidy_at_ = 8;
};

struct Stretch {
  Touches reads, writes;

  void add(const Filed& filed, const Order& order) {
    (cudalab::writes(filed.touch.mode()) ? writes : reads).add(filed, order);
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
  void file_access(BufferUse touch) {
    const Access& access = *touch.access;
    if (access.bytes.range_count() > kMostRangesFiled)
      return file(access.buffer, access.bytes.bounds(), {touch, false});
    access.bytes.for_each([&](ByteRange range) { file(access.buffer, range, {touch}); });
  }

  void file(BufferId buffer, ByteRange range, const Filed& newest) {
    if (range.size() == 0) return;
    const BufferUse& touch = newest.touch;
    bool racing = false;
    history_[buffer].read(range, [&](ByteRange, const Stretch& stretch) {
      for (const Filed& older : stretch.writes.all()) racing |= meet(buffer, older, newest);
      if (!writes(touch.mode())) return;
      for (const Filed& older : stretch.reads.all()) racing |= meet(buffer, older, newest);
    });
    const bool replaces = newest.solid && touch.mode() == AccessMode::write;
    if (replaces && !racing) history_[buffer].assign(range, {});
    history_[buffer].update(range, [&](Stretch& stretch) {
      if (replaces && racing) stretch = racing_with(touch.op, stretch);
      stretch.add(newest, order_);
    });
  }

  Stretch racing_with(OpId op, const Stretch& stretch) const {
    Stretch kept;
    for (const Touches* touches : {&stretch.reads, &stretch.writes}) {
      const std::vector<Filed>& all = touches->all();
      for (std::size_t i = all.size() - std::min(all.size(), kUnorderedKept); i < all.size(); ++i) {
        if (!order_.before_or_same(all[i].touch.op, op)) kept.add(all[i], order_);
      }
    }
    return kept;
  }

  /// Returns whether the two are unordered.
  bool meet(BufferId buffer, const Filed& older, const Filed& newest) {
    const BufferUse &earlier = older.touch, &later = newest.touch;
    if (earlier.op == later.op) return false;
    const bool both_add = earlier.mode() == AccessMode::atomic_write && later.mode() == AccessMode::atomic_write;
    if (both_add && !fenced(earlier.op)) return false;  // A shared counter, whose order does not matter.
    if (order_.before(earlier.op, later.op)) {
      needed_.push_back(earlier.op);
      return false;
    }
    if (frees_unused(trace_.operations[earlier.op], trace_.operations[later.op])) return false;
    list_unordered({buffer, earlier, later}, older.solid && newest.solid);
    return true;
  }

  /// cudaFree must follow a pooled buffer's accesses, but need not wait for the allocation itself.
  bool frees_unused(const Operation& earlier, const Operation& later) const {
    return earlier.kind == OpKind::allocate && later.kind == OpKind::release &&
           trace_.tracks[later.track].kind == TrackKind::host_thread;
  }

  void list_unordered(const Conflict& conflict, bool surely_overlaps) {
    const BufferUse &earlier = conflict.earlier, &later = conflict.later;
    const bool both_atomic = is_atomic(earlier.mode()) && is_atomic(later.mode());
    std::vector<Conflict>& list = both_atomic ? found_.signals : found_.races;
    if (!list.empty() && same_sides(list.back(), earlier, later)) return;
    std::size_t& listed = listed_[{line_of(earlier), line_of(later), both_atomic}];
    if (listed >= kListedForEachLinePair || (!surely_overlaps && common_bytes(trace_, conflict).empty())) return;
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

  int line_of(const BufferUse& touch) const {
    const Operation& op = trace_.operations[touch.op];
    return op.runs_on_host() && touch.access != nullptr ? touch.access->at.line : op.at.line;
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
  const auto bytes = [&](const BufferUse& touch) -> const ByteSet& {
    return touch.access != nullptr ? touch.access->bytes : whole;
  };
  return bytes(conflict.earlier).intersection(bytes(conflict.later));
}

}  // namespace cudalab
