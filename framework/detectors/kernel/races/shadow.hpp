#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "framework/detectors/kernel/lane_sets.hpp"
#include "framework/detectors/kernel/races/actor.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab::detectors {

/// One thread's access: the number of its Actor times 32, plus its lane. Below Shadow::floor() it stands for nothing.
using Stamp = std::uint32_t;
/// Set on a second reader so far from the first that no write can be ordered after both without a fence.
inline constexpr Stamp kFarApart = Stamp{1} << 31;

inline constexpr unsigned kPageBits = 12;
inline constexpr std::uint64_t kPageBytes = std::uint64_t{1} << kPageBits;
inline constexpr unsigned kWidestCellBits = 4;

/// What a page remembers of each cell. A plane takes memory only once it is used.
enum Plane : std::uint8_t {
  kWriter,
  kTwin,  ///< The latest thread that stored the writer's value too.
  kReader,
  kSecondReader,
  kAtomic,
  kSecondAtomic,
  kTally,  ///< No stamp, but the count of atomics.
  kPlaneCount,
};

/// A bit for each AccessMode. Not a plain byte, whose stores would alias everything in the hot loops.
enum class Modes : std::uint8_t {};

constexpr Modes with(Modes modes, AccessMode mode) {
  return static_cast<Modes>(static_cast<unsigned>(modes) | 1U << static_cast<unsigned>(mode));
}

/// The shadow of 4096 bytes. Its cells are as wide as the narrowest access so far, from 16 bytes down to 1.
struct ShadowPage {
  unsigned cell_bits = kWidestCellBits;
  std::array<Stamp*, kPlaneCount> planes{};  ///< Into `storage`, or null.
  std::vector<Modes> modes;                  ///< In global memory only.
  std::array<std::vector<Stamp>, kPlaneCount> storage;

  std::size_t cell_count() const { return kPageBytes >> cell_bits; }
  std::size_t cell_of(Place place) const { return (place % kPageBytes) >> cell_bits; }
};

/// Shadow memory that the launches of one run take over from each other, so that they seldom touch fresh pages.
class ShadowPool {
 public:
  /// A plane of zeros.
  std::vector<Stamp> take(unsigned cell_bits);
  void give_back(unsigned cell_bits, std::vector<Stamp> plane);

 private:
  std::array<std::vector<std::vector<Stamp>>, kWidestCellBits + 1> spare_;
};

/// Who last touched each byte of a launch's global memory, or of one block's shared memory.
class Shadow {
 public:
  explicit Shadow(ShadowPool& pool) : pool_(pool) {}
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow();

  /// The page that holds `place`, with cells no wider than 2^cell_bits bytes.
  ShadowPage& page(Place place, unsigned cell_bits) {
    const std::uint64_t number = place >> kPageBits;
    const Recent& recent = recent_pages_[slot_of(number)];
    const bool ready = recent.page != nullptr && recent.number == number && recent.page->cell_bits <= cell_bits;
    return ready ? *recent.page : find_page(place, cell_bits);
  }
  Stamp* plane(ShadowPage& page, Plane which) {
    return page.planes[which] != nullptr ? page.planes[which] : add_plane(page, which);
  }

  /// The stamp of the actor's lane 0. It may renumber all stamps in the planes.
  [[gnu::always_inline]] Stamp stamp(const Actor& actor) {
    std::uint32_t& index = recent_actors_[actor.site % recent_actors_.size()];
    if (index >= actors_.size() || actors_[index] != actor) {
      if (actors_.size() >= std::min(kMostActors, 2 * last_kept_ + cells_ / 16 + kFewestToCollect)) collect();
      index = actors_.size();
      actors_.push_back(actor);
    }
    return floor_ + index * kWarpSize;
  }
  Stamp floor() const { return floor_; }
  const Actor& actor(Stamp stamp) const { return actors_[(stamp - floor_) / kWarpSize]; }

  /// Voids every stamp, by raising the floor.
  void forget();
  /// Whether stamps ran out, so that accesses had to be forgotten.
  bool overflowed() const { return overflowed_; }

  /// The bytes of global memory that were touched, by buffer and mode.
  std::vector<Access> footprints() const;

 private:
  struct Recent {
    std::uint64_t number = 0;
    ShadowPage* page = nullptr;
  };
  static constexpr std::size_t kFewestToCollect = 1 << 14;
  static constexpr std::size_t kMostActors = (kFarApart / kWarpSize) / 4 * 3;

  static std::size_t slot_of(std::uint64_t number) { return number * 0x9e3779b97f4a7c15 >> 56; }
  ShadowPage& find_page(Place place, unsigned cell_bits);
  Stamp* add_plane(ShadowPage& page, Plane which);
  void split(ShadowPage& page, unsigned cell_bits);
  /// Drops the actors that no stamp names, so that memory follows the bytes touched and not the time run.
  void collect();
  template <class Visit>
  void for_stamps(Visit visit);

  ShadowPool& pool_;
  Stamp floor_ = kWarpSize;
  bool overflowed_ = false;
  std::vector<Actor> actors_;
  std::size_t last_kept_ = 0;  ///< By the last collection.
  std::size_t cells_ = 0;      ///< In all planes.
  std::unordered_map<std::uint64_t, ShadowPage> pages_;
  std::array<std::uint32_t, 64> recent_actors_{};
  std::array<Recent, 256> recent_pages_{};
};

}  // namespace cudalab::detectors
