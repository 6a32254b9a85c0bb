#include "framework/detectors/kernel/messages/race_wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"

namespace cudalab::detectors {
namespace {

/// The buffer or shared array that a race is on.
struct RaceTarget {
  std::string name, description;
  std::int64_t offset = 0;
  std::uint64_t size = 0;
};

RaceTarget target_of(const Race& race, const DiagnosticContext& context) {
  const auto offset = static_cast<std::int64_t>(offset_of(race.address));
  if (!is_shared(race.address)) {
    const Buffer& buffer = context.buffer(buffer_of(race.address));
    return {short_name(buffer), describe(buffer), offset, buffer.size};
  }
  for (const ptx::Object& object : context.shared_objects) {
    if (offset < object.offset || offset >= object.offset + object.size) continue;
    const std::string name = object_name(object, ptx::Space::shared);
    return {object.name.empty() ? name : fmt::format("`{}`", object.name),
            fmt::format("{} ({})", name, counted(object.size, "byte")), offset - object.offset, object.size};
  }
  return {"shared memory", "shared memory", offset};
}

bool loads(const Race::Side& side) { return side.record.kind == ptx::AccessKind::load; }
bool is_atomic_side(const Race::Side& side) { return is_atomic(side.record.atomicity); }
bool has_reader(const Race& race) { return loads(race.earlier) || loads(race.later); }

bool has_narrow_atomic(const Race& race) {
  const auto is_narrow = [](const Race::Side& side) { return side.record.atomicity == Atomicity::block_atomic; };
  return is_atomic_side(race.earlier) && is_atomic_side(race.later) &&
         (is_narrow(race.earlier) || is_narrow(race.later));
}

/// A barrier whose line lies between those of the two accesses.
std::optional<int> barrier_between(const Race& race, const DiagnosticContext& context) {
  const SourceLine first = context.line_of(race.earlier.record.site), second = context.line_of(race.later.record.site);
  if (race.across_blocks() || first.file != second.file) return std::nullopt;
  for (const SourceLine& barrier : context.barriers) {
    if (std::min(first, second) < barrier && barrier < std::max(first, second)) return barrier.line;
  }
  return std::nullopt;
}

bool misses_a_barrier(const Race& race, const Evidence& evidence) {
  const auto misses = [&](const Race::Side& side) {
    return (evidence.missed_a_barrier.at(side.record.warp) & only_lane(side.lane)) != 0;
  };
  return misses(race.earlier) || misses(race.later);
}

bool has_rival_stores(const Race& race) {
  if (race.later.record.kind != ptx::AccessKind::store) return false;
  return race.several_lanes || race.earlier.record.kind == ptx::AccessKind::store;
}

/// The race that says most about the mistake: the widest, and of those one with a reader.
const Race& most_telling(std::span<const Race> races) {
  const auto rank = [](const Race& race) {
    return std::tuple(race.across_blocks(), race.across_warps(), has_reader(race));
  };
  return *std::max_element(races.begin(), races.end(), [&](const Race& a, const Race& b) { return rank(a) < rank(b); });
}

/// Whether threads read, change and write back one element, as in `total += x`.
bool loses_updates(std::span<const Race> races, const DiagnosticContext& context) {
  return std::any_of(races.begin(), races.end(), has_rival_stores) &&
         std::any_of(races.begin(), races.end(), [&](const Race& race) {
           return has_reader(race) &&
                  context.line_of(race.earlier.record.site) == context.line_of(race.later.record.site);
         });
}

std::string race_message(const Race& race, std::span<const Race> races, const DiagnosticContext& context) {
  const std::string target = target_of(race, context).description;
  if (has_narrow_atomic(race)) {
    return fmt::format("in `{}`, different blocks update {} with atomics that are atomic only inside one block",
                       context.kernel, target);
  }
  if (!has_reader(race)) {
    return fmt::format("in `{}`, two threads can write one element of {} at the same time", context.kernel, target);
  }
  if (loses_updates(races, context)) {
    return fmt::format("in `{}`, several threads update one element of {} at the same time, so updates get lost",
                       context.kernel, target);
  }
  return fmt::format("in `{}`, one thread can read {} while another writes it", context.kernel, target);
}

void locate_race(Finding& finding, const Race& race, const DiagnosticContext& context) {
  const RaceTarget target = target_of(race, context);
  const bool writer_is_later = !loads(race.later) && (loads(race.earlier) || is_atomic_side(race.earlier));
  const Race::Side& culprit = writer_is_later ? race.later : race.earlier;
  const Race::Side& other = writer_is_later ? race.earlier : race.later;
  std::string element = target.name;
  if (target.size != race.width) {
    element = fmt::format("{} of {}", element_at(target.offset - target.offset % race.width, race.width), target.name);
  }
  const auto act = [&](const Race::Side& side, std::string_view what) {
    return fmt::format("{} {} {}", context.thread_name(side.record.block, side.thread()), verb_for(side.record.kind),
                       what);
  };
  if (context.line_of(culprit.record.site) == context.line_of(other.record.site)) {
    context.locate(finding, culprit.record.site, act(culprit, element) + ", and " + act(other, "it"));
    return;
  }
  context.locate(finding, culprit.record.site, act(culprit, element));
  context.locate(finding, other.record.site, act(other, element));
}

std::string why_unordered(const Race& race, const Evidence& evidence, const DiagnosticContext& context) {
  if (has_narrow_atomic(race)) return "an atomic of block scope is not atomic for the threads of other blocks";
  if (const std::optional<int> barrier = barrier_between(race, context)) {
    return misses_a_barrier(race, evidence)
               ? fmt::format("one of these threads does not reach the barrier at line {}", *barrier)
               : fmt::format("the barrier at line {} does not separate one iteration of the loop from the next",
                             *barrier);
  }
  if (race.across_blocks()) {
    return "the threads are in different blocks, and blocks run in any order; `__syncthreads()` only waits for the "
           "threads of its own block";
  }
  if (race.across_warps())
    return "the threads are in different warps, and there is no barrier between the two accesses";
  const bool relies_on_volatile = race.later.record.atomicity == Atomicity::volatile_data;
  return fmt::format("the threads are in one warp, but the threads of a warp do not always run together{}",
                     relies_on_volatile ? ", and `volatile` does not change that" : "");
}

/// Within a warp, the order in which two accesses were met is the program's, so it shows where a barrier is missing.
const Race* showing_the_gap(std::span<const Race> races, const DiagnosticContext& context) {
  const auto goes_back = [&](const Race& race) {
    return context.line_of(race.later.record.site) < context.line_of(race.earlier.record.site);
  };
  const Race* first = nullptr;
  for (const Race& race : races) {
    if (race.across_warps() || context.line_of(race.earlier.record.site) == context.line_of(race.later.record.site))
      continue;
    if (first == nullptr) first = &race;
    if (goes_back(race) != goes_back(*first)) return nullptr;
  }
  return first;
}

std::string barrier_help(const Race& race, std::span<const Race> races, const DiagnosticContext& context) {
  const std::string_view barrier = race.across_warps() ? "`__syncthreads()`" : "`__syncwarp()` or `__syncthreads()`";
  const SourceLine first = context.line_of(race.earlier.record.site);
  const SourceLine second = context.line_of(race.later.record.site);
  const auto updates_in_place = [&](const Race& other) {
    return has_reader(other) && context.line_of(other.earlier.record.site) == context.line_of(other.later.record.site);
  };
  if (first == second || std::any_of(races.begin(), races.end(), updates_in_place)) {
    return fmt::format("read into a local variable first, and put {} both before and after the write", barrier);
  }
  if (!first.known() || !second.known()) return fmt::format("put {} between the two accesses", barrier);
  if (const Race* const gap = showing_the_gap(races, context)) {
    return fmt::format("put {} after line {}, before any thread goes on to line {}", barrier,
                       context.line_of(gap->earlier.record.site).line, context.line_of(gap->later.record.site).line);
  }
  const auto [upper, lower] = std::minmax(first.line, second.line);
  return fmt::format(
      "put {} between lines {} and {}; if they are in a loop, also put one after line {}, before the next iteration "
      "reaches line {}",
      barrier, upper, lower, lower, upper);
}

std::string race_help(const Race& race, std::span<const Race> races, const Evidence& evidence,
                      const DiagnosticContext& context) {
  const bool has_flags = evidence.has_flags;
  if (has_narrow_atomic(race))
    return "use an atomic of device scope, for example `atomicAdd` instead of `atomicAdd_block`";
  if (loses_updates(races, context)) {
    if (has_flags) return "use an atomic such as `atomicAdd`; under a lock, call `__threadfence()` before unlocking";
    return "use an atomic such as `atomicAdd`, or give each thread an element of its own and combine them afterwards";
  }
  const bool with_atomics = is_atomic_side(race.earlier) || is_atomic_side(race.later);
  if (!with_atomics && std::none_of(races.begin(), races.end(), has_reader) &&
      (race.across_blocks() || race.earlier.record.site == race.later.record.site)) {
    return "check the index, so that each thread writes an element of its own, or let only one thread write";
  }
  if (barrier_between(race, context)) {
    if (misses_a_barrier(race, evidence))
      return "move `__syncthreads()` out of the `if`, so that every thread reaches it";
    const int last =
        std::max(context.line_of(race.earlier.record.site).line, context.line_of(race.later.record.site).line);
    return fmt::format("put a second `__syncthreads()` after line {}, before the next iteration of the loop starts",
                       last);
  }
  if (!race.across_blocks()) return barrier_help(race, races, context);
  if (with_atomics && !has_reader(race))
    return "set the starting value before the launch, with `cudaMemset` or a kernel of its own";
  if (with_atomics) return "read the value after this launch, or with an atomic";
  if (has_flags) {
    return "if a flag, ticket or lock is to order them, call `__threadfence()` between the access and the atomic or "
           "volatile write that announces it; otherwise split the work into two launches";
  }
  return "write to a second buffer, or split the work into two launches: the second launch starts only when all blocks "
         "of the first have finished";
}

}  // namespace

Finding explain_races(std::span<const Race> races, const Evidence& evidence, const DiagnosticContext& context) {
  const Race& race = most_telling(races);
  Finding finding{.kind = is_shared(race.address) ? FindingKind::shared_race : FindingKind::global_race,
                  .message = race_message(race, races, context),
                  .notes = {why_unordered(race, evidence, context)},
                  .help = race_help(race, races, evidence, context)};
  locate_race(finding, race, context);
  for (const Race& other : races) locate_race(finding, other, context);
  return finding;
}

}  // namespace cudalab::detectors
