#include "framework/detectors/kernel/races/inspection.hpp"

#include <algorithm>
#include <cstring>

#include "framework/detectors/kernel/races/rows.hpp"

namespace cudalab::detectors {
namespace {

/// Whether two accesses to one byte may be unordered.
bool compatible(const Actor& a, const Actor& b) {
  if (a.manner == Manner::plain || b.manner == Manner::plain) return false;
  if (a.manner == Manner::volatile_data && b.manner == Manner::volatile_data) return false;
  return a.block == b.block || (a.manner != Manner::block_atomic && b.manner != Manner::block_atomic);
}

enum class Apart : std::uint8_t { ordered, lanes, warps, blocks };

Apart apart(const Actor& a, const Actor& b) {
  if (a.block != b.block) return Apart::blocks;
  return a.warp != b.warp ? Apart::warps : Apart::lanes;
}

/// One request's pass over the cells that it touches.
template <ptx::Space kSpace>
class Inspection {
 public:
  Inspection(const Request& request, Shadow& shadow, BlockOrder& order, RaceLog& races)
      : request_(request),
        actor_(request.actor),
        shadow_(shadow),
        order_(order),
        races_(races),
        own_(shadow.stamp(request.actor)),
        floor_(shadow.floor()) {}

  std::uint32_t run() {
    const ptx::WarpAccess& access = request_.access;
    const std::uint64_t whole = (std::uint64_t{1} << access.width) - 1;
    // Each run of used bytes goes in pieces of one aligned power of two, so that no piece leaves its page.
    for (std::uint64_t used = actor_.kind == ptx::AccessKind::load ? access.used_bytes & whole : whole; used != 0;) {
      const unsigned begin = std::countr_zero(used);
      const unsigned length = std::countr_one(used >> begin);
      const unsigned bits = std::countr_zero((request_.place + begin) | request_.pattern.distance_bits() | length |
                                             1U << kWidestCellBits);
      for (unsigned at = begin; at < begin + length; at += 1U << bits) inspect_piece(at, bits);
      used &= ~std::uint64_t{0} << (begin + length);
    }
    return busiest_address_;
  }

 private:
  static constexpr bool kShared = kSpace == ptx::Space::shared;

  /// A cell, and the lanes that touch it.
  struct Touch {
    ShadowPage& page;
    std::size_t cell;
    LaneMask lanes;
  };

  void inspect_piece(unsigned at, unsigned bits) {
    if (request_.pattern.contiguous() && 1U << bits == request_.access.width && inspect_row(bits)) return;
    if (actor_.kind == ptx::AccessKind::load) {
      for_cells(at, bits, [&](const Touch& touch) { load(touch); });
    } else if (actor_.manner >= Manner::atomic) {
      for_cells(at, bits, [&](const Touch& touch) { update(touch); });
    } else {
      for_cells(at, bits, [&](const Touch& touch) { store(touch); });
    }
  }

  template <class Visit>
  [[gnu::noinline]] void for_cells(unsigned at, unsigned bits, Visit visit) {
    const Place start = request_.place + at;
    ShadowPage* page = nullptr;
    for (const LanePattern::Group& group : request_.pattern.groups()) {
      const Place place = start + group.distance;
      if (page == nullptr || place - page_start_ >= kPageBytes) {
        page_start_ = place - place % kPageBytes;
        page = &shadow_.page(place, bits);
      }
      std::size_t cell = page->cell_of(place);
      for (const std::size_t end = cell + (1U << (bits - page->cell_bits)); cell < end; ++cell) {
        if constexpr (!kShared) page->modes[cell] = with(page->modes[cell], request_.mode);
        visit(Touch{*page, cell, group.lanes});
      }
    }
  }

  // The fast path: 32 lanes on 32 cells in a row, all of whose earlier accesses are plainly ordered.

  bool inspect_row(unsigned bits) {
    if (actor_.manner != Manner::plain) return false;
    ShadowPage& page = shadow_.page(request_.place, bits);
    const std::size_t cell = page.cell_of(request_.place);
    if (page.cell_bits != bits || cell + kWarpSize > page.cell_count()) return false;
    if (!row_is_ordered(page, kWriter, cell) || !row_is_ordered(page, kReader, cell) ||
        !row_is_ordered(page, kAtomic, cell) || !row_is_void(page, kTwin, cell) ||
        !row_is_void(page, kSecondReader, cell) || !row_is_void(page, kSecondAtomic, cell)) {
      return false;
    }

    const bool loads = actor_.kind == ptx::AccessKind::load;
    number_row(shadow_.plane(page, loads ? kReader : kWriter) + cell, own_);
    if constexpr (!kShared) {
      Modes* const modes = page.modes.data() + cell;
      const AccessMode mode = request_.mode;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) modes[lane] = with(modes[lane], mode);
    }
    return true;
  }

  [[gnu::always_inline]] bool row_is_void(const ShadowPage& page, Plane which, std::size_t cell) const {
    return page.planes[which] == nullptr || row_is_below(page.planes[which] + cell, floor_);
  }

  [[gnu::always_inline]] bool row_is_ordered(const ShadowPage& page, Plane which, std::size_t cell) const {
    if (row_is_void(page, which, cell)) return true;
    const Stamp* const row = page.planes[which] + cell;
    if (row[0] < floor_ || row[0] % kWarpSize != 0 || !row_is_numbered(row, row[0])) return false;
    const Actor& earlier = shadow_.actor(row[0]);
    return apart(earlier, actor_) == Apart::lanes || order_.passed(earlier, actor_.warp);
  }

  // The general path, a cell at a time.

  void load(const Touch& touch) {
    if (stamp_at(touch, kWriter) >= floor_ || touch.page.planes[kAtomic] != nullptr) check_load(touch);
    const bool saturated = stamp_at(touch, kSecondReader) >= (kFarApart | floor_) && !request_.clocks_in_use;
    if (!saturated) remember(touch, kReader, kSecondReader);
  }

  [[gnu::noinline]] void check_load(Touch touch) {
    Touch exposed = touch;
    if (stamp_at(touch, kTwin) >= floor_) exposed.lanes = unordered(touch, kTwin) & ~order_.twins(actor_.warp);
    check(exposed, kWriter);
    check(touch, kAtomic);
    check(touch, kSecondAtomic);
    if (actor_.manner != Manner::plain) observe_writes(touch);
  }

  void store(const Touch& touch) {
    const unsigned first = first_lane(touch.lanes);
    const unsigned last = last_lane(touch.lanes);
    const bool lanes_agree = first == last || check_lanes_agree(touch);
    const bool contested = (unordered(touch, kWriter) | unordered(touch, kTwin)) != 0;
    check(touch, kAtomic);
    check(touch, kSecondAtomic);

    const bool repeats_value = contested && lanes_agree && stores(touch, first, current_value(touch));
    if (!repeats_value) {
      if (contested) check(touch, kWriter);
      if (contested) check(touch, kTwin);
      check(touch, kReader);
      check(touch, kSecondReader);
      shadow_.plane(touch.page, kWriter)[touch.cell] = own_ + (lanes_agree ? first : last);
    }
    if (repeats_value || (lanes_agree && first != last)) {
      shadow_.plane(touch.page, kTwin)[touch.cell] = own_ + last;
      order_.add_twins(actor_.warp, touch.lanes);
    } else {
      erase(touch, kTwin);
    }
  }

  void update(const Touch& touch) {
    for (const Plane which : {kWriter, kTwin, kReader, kSecondReader, kAtomic, kSecondAtomic}) check(touch, which);
    if (!kShared && actor_.kind == ptx::AccessKind::atomic) {
      Stamp& tally = shadow_.plane(touch.page, kTally)[touch.cell];
      if (!request_.access.result_used) check_clearing(touch, tally == 0);
      // The assembler makes one atomic of a warp's integers for one address.
      const bool merged = !request_.access.is_float && touch.lanes == request_.access.lanes;
      tally += merged ? 1 : count_lanes(touch.lanes);
      busiest_address_ = std::max(busiest_address_, tally);
    }
    if (actor_.kind == ptx::AccessKind::atomic && request_.access.result_used) {
      observe_writes(touch);
      remember({touch.page, touch.cell, only_lane(last_lane(touch.lanes))}, kAtomic, kSecondAtomic);
    } else {
      remember(touch, kAtomic, kSecondAtomic);
    }
  }

  /// An exchange that comes first and ignores the old value only clears a total, so it must precede every addition.
  void check_clearing(const Touch& touch, bool is_first) {
    const Stamp writer = stamp_at(touch, kWriter);
    if (request_.access.exchanges && is_first) {
      shadow_.plane(touch.page, kWriter)[touch.cell] = own_ + first_lane(touch.lanes);
    } else if (actor_.counts && writer >= floor_ && shadow_.actor(writer).kind == ptx::AccessKind::atomic) {
      if (const LaneMask lanes = unordered(touch, kWriter); lanes != 0) report(touch, writer, first_lane(lanes));
    }
  }

  /// A thread that has seen the value of a flag or counter is after those who wrote it, with or without a fence: the
  /// holder of the last ticket may reset the counter.
  void observe_writes(const Touch& touch) {
    for (const Plane which : {kWriter, kTwin, kAtomic, kSecondAtomic}) {
      const Stamp stamp = stamp_at(touch, which) & ~kFarApart;
      if (stamp >= floor_ && compatible(shadow_.actor(stamp), actor_)) erase(touch, which);
    }
  }

  /// How far the thread of a remembered stamp is from these lanes, unless it comes before one of them.
  [[gnu::always_inline]] Apart distance_to(Stamp stamp, LaneMask lanes) const {
    if (stamp < floor_) return Apart::ordered;
    const Actor& earlier = shadow_.actor(stamp);
    const Apart distance = apart(earlier, actor_);
    if (order_.has_partial_order()) return is_before_any(earlier, stamp % kWarpSize, lanes) ? Apart::ordered : distance;
    const bool own = distance == Apart::lanes && (lanes & only_lane(stamp % kWarpSize)) != 0;
    return own || order_.passed(earlier, actor_.warp) ? Apart::ordered : distance;
  }

  [[gnu::noinline]] bool is_before_any(const Actor& earlier, unsigned lane, LaneMask lanes) const {
    return order_.unordered(earlier, lane, actor_.warp, lanes) != lanes;
  }

  /// Of all readers that are not ordered before another, keeps the two that are furthest apart. Barriers order whole
  /// warps and blocks, so a write that follows both then follows all.
  [[gnu::always_inline]] void remember(const Touch& touch, Plane first_plane, Plane second_plane) {
    const unsigned low = first_lane(touch.lanes);
    const unsigned high = last_lane(touch.lanes);
    const LaneMask ends = only_lane(low) | only_lane(high);
    Stamp& first = shadow_.plane(touch.page, first_plane)[touch.cell];
    const Stamp second = stamp_at(touch, second_plane) & ~kFarApart;
    Apart distance = distance_to(first, ends);
    const Apart second_distance = distance_to(second, ends);

    if (distance == Apart::ordered && second_distance == Apart::ordered) {
      first = own_ + low;
      if (low == high) return erase(touch, second_plane);
    } else if (distance == Apart::ordered) {
      first = second;
      distance = second_distance;
    } else if (second_distance > distance) {
      return;
    }
    const bool far = distance == (kShared ? Apart::warps : Apart::blocks);
    shadow_.plane(touch.page, second_plane)[touch.cell] = (own_ + high) | (far ? kFarApart : 0);
  }

  static Stamp stamp_at(const Touch& touch, Plane which) {
    const Stamp* const plane = touch.page.planes[which];
    return plane != nullptr ? plane[touch.cell] : 0;
  }

  static void erase(const Touch& touch, Plane which) {
    if (touch.page.planes[which] != nullptr) touch.page.planes[which][touch.cell] = 0;
  }

  [[gnu::always_inline]] LaneMask unordered(const Touch& touch, Plane which) const {
    const Stamp stamp = stamp_at(touch, which) & ~kFarApart;
    return stamp < floor_ ? 0 : order_.unordered(shadow_.actor(stamp), stamp % kWarpSize, actor_.warp, touch.lanes);
  }

  [[gnu::always_inline]] void check(const Touch& touch, Plane which) {
    const Stamp stamp = stamp_at(touch, which) & ~kFarApart;
    if (stamp < floor_ || compatible(shadow_.actor(stamp), actor_)) return;
    if (const LaneMask lanes = unordered(touch, which); lanes != 0) report(touch, stamp, first_lane(lanes));
  }

  bool check_lanes_agree(const Touch& touch) {
    const unsigned first = first_lane(touch.lanes);
    LaneMask dissenting = 0;
    for_each_lane(touch.lanes, [&](unsigned lane) {
      if (!stores(touch, lane, value_of(touch, first))) dissenting |= only_lane(lane);
    });
    if (dissenting != 0 && !compatible(actor_, actor_)) report(touch, own_ + first, first_lane(dissenting));
    return dissenting == 0;
  }

  [[gnu::noinline]] void report(Touch touch, Stamp earlier, unsigned lane) {
    races_.add({{shadow_.actor(earlier), earlier % kWarpSize},
                {actor_, lane},
                place_of(touch),
                request_.access.width,
                several_lanes(touch.lanes)});
  }

  Place place_of(const Touch& touch) const { return page_start_ + (touch.cell << touch.page.cell_bits); }

  const std::byte* current_value(const Touch& touch) const {
    return request_.access.contents + offset_of(place_of(touch));
  }
  const std::byte* value_of(const Touch& touch, unsigned lane) const {
    const ptx::WarpAccess& access = request_.access;
    return access.stored + lane * access.width + (offset_of(place_of(touch)) - access.offsets[lane]);
  }
  bool stores(const Touch& touch, unsigned lane, const std::byte* value) const {
    return std::memcmp(value_of(touch, lane), value, std::size_t{1} << touch.page.cell_bits) == 0;
  }

  const Request& request_;
  const Actor& actor_;
  Shadow& shadow_;
  BlockOrder& order_;
  RaceLog& races_;
  const Stamp own_;
  const Stamp floor_;
  Place page_start_ = 0;
  std::uint32_t busiest_address_ = 0;
};

}  // namespace

std::uint32_t inspect(const Request& request, Shadow& shadow, BlockOrder& order, RaceLog& races) {
  if (is_shared(request.place)) return Inspection<ptx::Space::shared>(request, shadow, order, races).run();
  return Inspection<ptx::Space::global>(request, shadow, order, races).run();
}

}  // namespace cudalab::detectors
