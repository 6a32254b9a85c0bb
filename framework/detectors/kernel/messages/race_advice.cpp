#include "framework/detectors/kernel/messages/race_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "framework/detectors/kernel/messages/flag_advice.hpp"

// Each adviser here recognises one situation. They are tried in order, from the most specific to the most general.
namespace cudalab::detectors {
namespace {

using Role = InstructionUse::Role;

bool involves(const Race& race, Atomicity atomicity) {
  return race.earlier.record.atomicity == atomicity || race.later.record.atomicity == atomicity;
}
bool involves_atomic(const Race& race) {
  return involves(race, Atomicity::atomic) || involves(race, Atomicity::block_atomic);
}

/// A fence or a __syncwarp() that the student wrote between the two accesses.
const InstructionUse* find_between(const RaceGroup& group, Role role) {
  const auto [first, last] = std::minmax(group.race.earlier.record.site, group.race.later.record.site);
  for (const InstructionUse& use : group.evidence.instructions) {
    if (use.role == role && first < use.site && use.site < last && !group.context.in_library(use.site)) return &use;
  }
  return nullptr;
}

std::string why_unordered(const RaceGroup& group) {
  const Race& race = group.race;
  std::string why = "the threads are in one warp, but the threads of a warp do not always run together";
  if (race.across_blocks()) {
    why =
        "the threads are in different blocks, and blocks run in any order; `__syncthreads()` only waits for the "
        "threads of its own block";
  } else if (race.across_warps()) {
    why = "the threads are in different warps, and there is no barrier between the two accesses";
  }
  if (const InstructionUse* const fence = find_between(group, Role::fence)) {
    why += fmt::format(". The fence at line {} does not wait for other threads", group.line(fence->site));
  }
  if (involves(race, Atomicity::volatile_access)) {
    why += ". `volatile` does not make threads wait, and does not make an update atomic";
  }
  return why;
}

std::optional<Advice> advise_narrow_atomic(const RaceGroup& group) {
  if (!has_narrow_atomic(group.race)) return std::nullopt;
  return Advice{"an atomic of block scope is not atomic for the threads of other blocks",
                "use an atomic of device scope, for example `atomicAdd` instead of `atomicAdd_block`"};
}

std::optional<Advice> advise_library_kernel(const RaceGroup& group) {
  if (group.line(group.race.earlier.record.site) != 0 || group.line(group.race.later.record.site) != 0)
    return std::nullopt;
  return Advice{"the race is inside a kernel of Thrust or CUB, which processes the elements in any order",
                std::any_of(group.races.begin(), group.races.end(), std::mem_fn(&Race::has_reader))
                    ? "the input and the output of this call overlap. Write the result to a separate buffer"
                    : "two elements are written to the same position. Check that no output index appears twice"};
}

std::string block_shape_help(Dim3 block) {
  if (block.y == 1 && block.z == 1) {
    return fmt::format("check that the template arguments give the size of the block, which is {} threads", block.x);
  }
  return fmt::format(
      "CUB assumes a block of one dimension unless you tell it otherwise. In the template arguments, give {} "
      "as `BLOCK_DIM_X`, {} as `BLOCK_DIM_Y` and {} as `BLOCK_DIM_Z`",
      block.x, block.y, block.z);
}

std::optional<Advice> advise_library_storage(const RaceGroup& group) {
  const DiagnosticContext& context = group.context;
  const auto in_library = [&](const Race& race) {
    return is_shared(race.address) && context.in_library(race.earlier.record.site) &&
           context.in_library(race.later.record.site);
  };
  if (!in_library(group.race)) return std::nullopt;
  for (const Race& race : group.races) {
    if (!in_library(race) || !group.is_on_one_line(race)) continue;
    // A call for a whole block has a barrier inside it, and a call for one warp has none.
    const auto is_in_call = [&](ptx::Site barrier) { return context.on_one_line(barrier, race.later.record.site); };
    if (std::none_of(context.barriers.begin(), context.barriers.end(), is_in_call)) {
      return Advice{
          "this library call works on one warp at a time, but several warps pass it the same shared storage",
          "declare an array of `TempStorage`, and give each warp (or each smaller group of lanes) its own element"};
    }
    if (race.earlier.record.site == race.later.record.site) {
      return Advice{"inside the library call, two threads take the same place in the shared storage",
                    block_shape_help(context.block)};
    }
  }
  const int a = group.line(group.race.earlier.record.site), b = group.line(group.race.later.record.site);
  const auto [first, last] = std::minmax(a, b);
  return Advice{
      "a library call uses its shared storage again while other threads are still in the previous call",
      first == last
          ? fmt::format("put `__syncthreads()` after the call at line {}, before the storage is used again", last)
          : fmt::format("put `__syncthreads()` between the calls at lines {0} and {1}. If they are in a "
                        "loop, put one after line {1} too",
                        first, last)};
}

std::optional<Advice> advise_arrival(const RaceGroup& group) {
  if (group.race.across_blocks() || !group.race.across_warps()) return std::nullopt;
  for (const InstructionUse& use : group.evidence.instructions) {
    if (use.role != Role::barrier_arrival) continue;
    for (const Race::Side* side : {&group.race.earlier, &group.race.later}) {
      if (use.site > side->record.site || !ptx::has_lane(use.threads.at(side->record.warp), side->lane)) continue;
      const int arrival = group.line(use.site), access = group.line(side->record.site);
      return Advice{
          fmt::format("`bar.arrive` at line {} does not wait, so it orders nothing that comes after it", arrival),
          side->record.writes()
              ? fmt::format("if the other threads need what line {} writes, move it before line {}. If it must "
                            "wait for them, use `bar.sync` instead of `bar.arrive`",
                            access, arrival)
              : fmt::format("use `bar.sync` instead of `bar.arrive` at line {}, so that these threads wait "
                            "before line {}",
                            arrival, access)};
    }
  }
  return std::nullopt;
}

std::optional<Advice> advise_lost_update(const RaceGroup& group) {
  if (!group.loses_updates()) return std::nullopt;
  return Advice{
      why_unordered(group),
      "use an atomic such as `atomicAdd`, or give each thread an element of its own and combine them afterwards"};
}

std::optional<Advice> advise_two_stores(const RaceGroup& group) {
  const Race& race = group.race;
  if (involves_atomic(race) || std::any_of(group.races.begin(), group.races.end(), std::mem_fn(&Race::has_reader)) ||
      (!race.across_blocks() && race.earlier.record.site != race.later.record.site)) {
    return std::nullopt;
  }
  return Advice{
      why_unordered(group),
      involves(race, Atomicity::volatile_access)
          ? "let only one thread write the element, or use an atomic: `atomicMax` or `atomicMin` to keep the "
            "best value, or `atomicExch` if any value will do"
          : "check the index, so that each thread writes an element of its own, or let only one thread write"};
}

/// The line of a barrier that stands between the lines of the two accesses.
std::optional<int> barrier_between(const RaceGroup& group) {
  const SourceLine first = group.context.line_of(group.race.earlier.record.site);
  const SourceLine second = group.context.line_of(group.race.later.record.site);
  if (group.race.across_blocks() || first.file != second.file) return std::nullopt;
  for (const ptx::Site site : group.context.barriers) {
    const SourceLine barrier = group.context.line_of(site);
    if (std::min(first, second) < barrier && barrier < std::max(first, second)) return barrier.line;
  }
  return std::nullopt;
}

std::optional<Advice> advise_existing_barrier(const RaceGroup& group) {
  const std::optional<int> barrier = barrier_between(group);
  if (!barrier) return std::nullopt;
  const Race& race = group.race;
  const auto misses = [&](const Race::Side& side) {
    return ptx::has_lane(group.evidence.missed_a_barrier.at(side.record.warp), side.lane);
  };
  if (misses(race.earlier) || misses(race.later)) {
    return Advice{fmt::format("one of these threads does not reach the barrier at line {}", *barrier),
                  "move `__syncthreads()` out of the `if`, so that every thread reaches it"};
  }
  const int last = std::max(group.line(race.earlier.record.site), group.line(race.later.record.site));
  if (group.evidence.has_named_barriers) {
    return Advice{
        fmt::format("the barrier at line {} only orders the threads that meet there, and only once", *barrier),
        fmt::format("let both threads use the same barrier number, with a thread count that includes both. In a "
                    "loop, they also need a second barrier after line {}",
                    last)};
  }
  return Advice{
      fmt::format("the barrier at line {} does not separate one iteration of the loop from the next", *barrier),
      fmt::format("put a second `__syncthreads()` after line {}, before the next iteration of the loop starts", last)};
}

/// Within a warp, the order in which two accesses were met is the program's, so it shows where a barrier is missing.
const Race* showing_the_gap(const RaceGroup& group) {
  const auto goes_back = [&](const Race& race) {
    return group.context.line_of(race.later.record.site) < group.context.line_of(race.earlier.record.site);
  };
  const Race* first = nullptr;
  for (const Race& race : group.races) {
    if (race.across_warps() || group.is_on_one_line(race)) continue;
    if (first == nullptr) first = &race;
    if (goes_back(race) != goes_back(*first)) return nullptr;
  }
  return first;
}

std::string barrier_help(const RaceGroup& group) {
  const Race& race = group.race;
  const std::string_view barrier = race.across_warps() ? "`__syncthreads()`" : "`__syncwarp()` or `__syncthreads()`";
  const int first = group.line(race.earlier.record.site), second = group.line(race.later.record.site);
  const auto updates_in_place = [&](const Race& other) { return other.has_reader() && group.is_on_one_line(other); };
  if (first == second || std::any_of(group.races.begin(), group.races.end(), updates_in_place)) {
    return fmt::format("read into a local variable first, and put {} both before and after the write", barrier);
  }
  if (first == 0 || second == 0) return fmt::format("put {} between the two accesses", barrier);
  const auto [upper, lower] = std::minmax(first, second);
  if (const InstructionUse* const existing = find_between(group, Role::warp_barrier)) {
    return race.across_warps()
               ? fmt::format(
                     "`__syncwarp()` at line {} only waits for one warp. Use `__syncthreads()` instead, where "
                     "every thread of the block reaches it",
                     group.line(existing->site))
               : fmt::format(
                     "check that the mask of `__syncwarp` at line {} includes both lanes. In a loop, also put a "
                     "second `__syncwarp()` after line {}",
                     group.line(existing->site), lower);
  }
  if (const Race* const gap = showing_the_gap(group)) {
    return fmt::format("put {} after line {}, before any thread goes on to line {}", barrier,
                       group.line(gap->earlier.record.site), group.line(gap->later.record.site));
  }
  return fmt::format(
      "put {0} between lines {1} and {2}, where every thread reaches it. If they are in a loop, also put "
      "one after line {2}, before the next iteration reaches line {1}",
      barrier, upper, lower);
}

std::string help_between_blocks(const Race& race) {
  if (!involves_atomic(race)) {
    return "write to a second buffer, or split the work into two launches: the second launch starts only when all "
           "blocks of the first have finished";
  }
  return race.has_reader()
             ? "if you need the final value, read it after this launch. If you need the value at the time "
               "of this thread's own update, use the result that the atomic returns"
             : "set the starting value before the launch, with `cudaMemset` or a kernel of its own. Inside "
               "this kernel, change the element only with atomics";
}

}  // namespace

bool RaceGroup::loses_updates() const {
  const auto has_rival_stores = [](const Race& one) {
    return one.later.record.kind == ptx::AccessKind::store &&
           (one.several_lanes || one.earlier.record.kind == ptx::AccessKind::store);
  };
  return std::any_of(races.begin(), races.end(), has_rival_stores) &&
         std::any_of(races.begin(), races.end(),
                     [&](const Race& one) { return one.has_reader() && is_on_one_line(one); });
}

bool has_narrow_atomic(const Race& race) {
  return is_atomic(race.earlier.record.atomicity) && is_atomic(race.later.record.atomicity) &&
         involves(race, Atomicity::block_atomic) && race.across_blocks();
}

std::string_view fence_for(const Race& race) {
  return race.across_blocks() ? "`__threadfence()`" : "`__threadfence_block()`";
}

Advice advice_for(const RaceGroup& group) {
  for (const auto adviser : {advise_narrow_atomic, advise_library_kernel, advise_library_storage, advise_arrival,
                             advise_on_flags, advise_lost_update, advise_two_stores, advise_existing_barrier}) {
    if (std::optional<Advice> advice = adviser(group)) return *std::move(advice);
  }
  return {why_unordered(group), group.race.across_blocks() ? help_between_blocks(group.race) : barrier_help(group)};
}

}  // namespace cudalab::detectors
