#include <fmt/format.h>

#include <algorithm>

#include "framework/detectors/kernel/messages/explain.hpp"
#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

/// The buffer or shared array that a race is on.
struct RaceTarget {
  std::string name, description;
  std::int64_t offset = 0;
  std::uint64_t size = 0;
};

RaceTarget target_of(const Race& race, const Scene& scene) {
  const auto offset = static_cast<std::int64_t>(offset_of(race.place));
  if (!is_shared(race.place)) {
    const Buffer& buffer = scene.buffer(buffer_of(race.place));
    return {short_name(buffer), describe(buffer), offset, buffer.size};
  }
  for (const ptx::Object& object : scene.shared_objects) {
    if (offset < object.offset || offset >= object.offset + object.size) continue;
    const std::string name = object_name(object, ptx::Space::shared);
    return {object.name.empty() ? name : fmt::format("`{}`", object.name),
            fmt::format("{} ({})", name, counted(object.size, "byte")), offset - object.offset, object.size};
  }
  return {"shared memory", "shared memory", offset};
}

bool loads(const Race::Side& side) { return side.actor.kind == ptx::AccessKind::load; }
bool is_atomic_side(const Race::Side& side) { return side.actor.manner >= Manner::atomic; }
bool has_reader(const Race& race) { return loads(race.earlier) || loads(race.later); }

bool has_narrow_atomic(const Race& race) {
  const auto is_narrow = [](const Race::Side& side) { return side.actor.manner == Manner::block_atomic; };
  return is_atomic_side(race.earlier) && is_atomic_side(race.later) &&
         (is_narrow(race.earlier) || is_narrow(race.later));
}

/// A barrier whose line lies between those of the two accesses.
std::optional<int> barrier_between(const Race& race, const Scene& scene) {
  const SourceLine first = scene.line_of(race.earlier.actor.site), second = scene.line_of(race.later.actor.site);
  if (race.across_blocks() || first.file != second.file) return std::nullopt;
  for (const SourceLine& barrier : scene.barriers) {
    if (std::min(first, second) < barrier && barrier < std::max(first, second)) return barrier.line;
  }
  return std::nullopt;
}

bool misses_a_barrier(const Race& race, const Evidence& evidence) {
  const auto misses = [&](const Race::Side& side) {
    return (evidence.missed_a_barrier.at(side.actor.warp) & only_lane(side.lane)) != 0;
  };
  return misses(race.earlier) || misses(race.later);
}

bool has_rival_stores(const Race& race) {
  if (race.later.actor.kind != ptx::AccessKind::store) return false;
  return race.crowded || race.earlier.actor.kind == ptx::AccessKind::store;
}

/// The race that says most about the mistake: the widest, and of those one with a reader.
const Race& most_telling(std::span<const Race> races) {
  const auto rank = [](const Race& race) {
    return std::tuple(race.across_blocks(), race.across_warps(), has_reader(race));
  };
  return *std::max_element(races.begin(), races.end(), [&](const Race& a, const Race& b) { return rank(a) < rank(b); });
}

/// Whether threads read, change and write back one element, as in `total += x`.
bool loses_updates(std::span<const Race> races, const Scene& scene) {
  return std::any_of(races.begin(), races.end(), has_rival_stores) &&
         std::any_of(races.begin(), races.end(), [&](const Race& race) {
           return has_reader(race) && scene.line_of(race.earlier.actor.site) == scene.line_of(race.later.actor.site);
         });
}

std::string race_message(const Race& race, std::span<const Race> races, const Scene& scene) {
  const std::string target = target_of(race, scene).description;
  if (has_narrow_atomic(race)) {
    return fmt::format("in `{}`, blocks update {} with atomics that hold only within a block", scene.kernel, target);
  }
  if (!has_reader(race)) {
    return fmt::format("in `{}`, two threads can write one element of {} at the same time", scene.kernel, target);
  }
  if (loses_updates(races, scene)) {
    return fmt::format("in `{}`, threads update one element of {} at once, so updates get lost", scene.kernel, target);
  }
  return fmt::format("in `{}`, one thread can read {} while another writes it", scene.kernel, target);
}

void locate_race(Finding& finding, const Race& race, const Scene& scene) {
  const RaceTarget target = target_of(race, scene);
  const bool writer_is_later = !loads(race.later) && (loads(race.earlier) || is_atomic_side(race.earlier));
  const Race::Side& culprit = writer_is_later ? race.later : race.earlier;
  const Race::Side& other = writer_is_later ? race.earlier : race.later;
  std::string element = target.name;
  if (target.size != race.width) {
    element = fmt::format("{} of {}", element_at(target.offset - target.offset % race.width, race.width), target.name);
  }
  const auto act = [&](const Race::Side& side, std::string_view what) {
    return fmt::format("{} {} {}", scene.thread_name(side.actor.block, side.thread()), verb_for(side.actor.kind), what);
  };
  if (scene.line_of(culprit.actor.site) == scene.line_of(other.actor.site)) {
    scene.locate(finding, culprit.actor.site, act(culprit, element) + ", and " + act(other, "it"));
    return;
  }
  scene.locate(finding, culprit.actor.site, act(culprit, element));
  scene.locate(finding, other.actor.site, act(other, element));
}

std::string why_unordered(const Race& race, const Evidence& evidence, const Scene& scene) {
  if (has_narrow_atomic(race)) return "an atomic of block scope is not atomic for the threads of other blocks";
  if (const std::optional<int> barrier = barrier_between(race, scene)) {
    return misses_a_barrier(race, evidence)
               ? fmt::format("one of these threads does not reach the barrier at line {}", *barrier)
               : fmt::format("the barrier at line {} does not lie between one turn of the loop and the next", *barrier);
  }
  if (race.across_blocks()) {
    return "the threads are in different blocks, which run in any order; `__syncthreads()` does not span blocks";
  }
  if (race.across_warps()) return "the threads are in different warps, and no barrier lies between the two accesses";
  const bool relies_on_volatile = race.later.actor.manner == Manner::volatile_data;
  return fmt::format("the threads are in one warp, but its lanes need not run in step{}",
                     relies_on_volatile ? ", and `volatile` does not make them" : "");
}

/// Within a warp, the order in which two accesses were met is the program's, so it shows where a barrier is missing.
const Race* showing_the_gap(std::span<const Race> races, const Scene& scene) {
  const auto goes_back = [&](const Race& race) {
    return scene.line_of(race.later.actor.site) < scene.line_of(race.earlier.actor.site);
  };
  const Race* first = nullptr;
  for (const Race& race : races) {
    if (race.across_warps() || scene.line_of(race.earlier.actor.site) == scene.line_of(race.later.actor.site)) continue;
    if (first == nullptr) first = &race;
    if (goes_back(race) != goes_back(*first)) return nullptr;
  }
  return first;
}

std::string barrier_help(const Race& race, std::span<const Race> races, const Scene& scene) {
  const std::string_view barrier = race.across_warps() ? "`__syncthreads()`" : "`__syncwarp()` or `__syncthreads()`";
  const SourceLine first = scene.line_of(race.earlier.actor.site);
  const SourceLine second = scene.line_of(race.later.actor.site);
  const auto updates_in_place = [&](const Race& other) {
    return has_reader(other) && scene.line_of(other.earlier.actor.site) == scene.line_of(other.later.actor.site);
  };
  if (first == second || std::any_of(races.begin(), races.end(), updates_in_place)) {
    return fmt::format("read into a local variable first, and put {} both before and after the write", barrier);
  }
  if (!first.known() || !second.known()) return fmt::format("put {} between the two accesses", barrier);
  if (const Race* const gap = showing_the_gap(races, scene)) {
    return fmt::format("put {} after line {}, before any thread goes on to line {}", barrier,
                       scene.line_of(gap->earlier.actor.site).line, scene.line_of(gap->later.actor.site).line);
  }
  const auto [upper, lower] = std::minmax(first.line, second.line);
  return fmt::format("put {} between lines {} and {}; in a loop, the way back from line {} to line {} needs one too",
                     barrier, upper, lower, lower, upper);
}

std::string race_help(const Race& race, std::span<const Race> races, const Evidence& evidence, const Scene& scene) {
  const bool has_flags = evidence.has_flags;
  if (has_narrow_atomic(race)) return "use an atomic of device scope, such as `atomicAdd` for `atomicAdd_block`";
  if (loses_updates(races, scene)) {
    if (has_flags) return "use an atomic such as `atomicAdd`; under a lock, call `__threadfence()` before unlocking";
    return "use an atomic such as `atomicAdd`, or give each thread an element of its own and combine them afterwards";
  }
  const bool with_atomics = is_atomic_side(race.earlier) || is_atomic_side(race.later);
  if (!with_atomics && std::none_of(races.begin(), races.end(), has_reader) &&
      (race.across_blocks() || race.earlier.actor.site == race.later.actor.site)) {
    return "check the index, so that each thread writes an element of its own, or let one thread alone write";
  }
  if (barrier_between(race, scene)) {
    if (misses_a_barrier(race, evidence))
      return "put the `if` round the accesses alone, so that every thread of the block calls `__syncthreads()`";
    const int last = std::max(scene.line_of(race.earlier.actor.site).line, scene.line_of(race.later.actor.site).line);
    return fmt::format("put a second `__syncthreads()` after line {}, before the loop goes round again", last);
  }
  if (!race.across_blocks()) return barrier_help(race, races, scene);
  if (with_atomics && !has_reader(race))
    return "set the starting value before the launch, with `cudaMemset` or a kernel of its own";
  if (with_atomics) return "read the value after this launch, or with an atomic";
  if (has_flags) {
    return "if a flag, ticket or lock is to order them, call `__threadfence()` between the access and the atomic or "
           "volatile write that announces it; otherwise split the work into two launches";
  }
  return "write to a second buffer, or split the work into two launches: only a kernel's end orders all its blocks";
}

}  // namespace

Finding explain_races(std::span<const Race> races, const Evidence& evidence, const Scene& scene) {
  const Race& race = most_telling(races);
  Finding finding{.kind = is_shared(race.place) ? FindingKind::shared_race : FindingKind::global_race,
                  .message = race_message(race, races, scene),
                  .notes = {why_unordered(race, evidence, scene)},
                  .help = race_help(race, races, evidence, scene)};
  locate_race(finding, race, scene);
  for (const Race& other : races) locate_race(finding, other, scene);
  return finding;
}

}  // namespace cudalab::detectors
