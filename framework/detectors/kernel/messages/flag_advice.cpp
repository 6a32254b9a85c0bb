#include "framework/detectors/kernel/messages/flag_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

// To hand data from one thread to another through a flag, a kernel needs these steps, in this order:
//   1. The first thread uses the data.
//   2. A barrier, if another thread is the one that sets the flag.
//   3. A fence that is wide enough.
//   4. An atomic or volatile write of the flag, called the signal here.
//   5. An atomic or volatile read of the flag, called the wait.
//   6. A barrier, if another thread is the one that waited, and a fence.
//   7. The second thread uses the data.
// A lock is the same: unlocking is the signal, and locking is the wait. This file finds the signal and the wait that
// lie around a race, and then looks for each other step. Sites are numbered in program order, so "between" compares
// their numbers.
namespace cudalab::detectors {
namespace {

using Uses = std::vector<const InstructionUse*>;

Uses in_program_order(const Evidence& evidence) {
  Uses uses;
  uses.reserve(evidence.instructions.size());
  for (const InstructionUse& use : evidence.instructions) uses.push_back(&use);
  std::stable_sort(uses.begin(), uses.end(), [](const auto* a, const auto* b) { return a->site < b->site; });
  return uses;
}

bool is_access(const InstructionUse& use) { return use.role == InstructionUse::Role::access; }
bool is_fence(const InstructionUse& use) { return use.role == InstructionUse::Role::fence; }
bool is_strong_access(const InstructionUse& use) { return is_access(use) && use.record.atomicity != Atomicity::plain; }
bool is_ordered_as(const InstructionUse& use, ptx::Ordering ordering) {
  return use.ordering == ordering || use.ordering == ptx::Ordering::acquire_release;
}

bool includes_threads(const ThreadSet& all, const ThreadSet& some) {
  return std::equal(all.begin(), all.end(), some.begin(), [](LaneMask a, LaneMask b) { return (b & ~a) == 0; });
}
bool includes_warps(const ThreadSet& all, const ThreadSet& some) {
  return std::equal(all.begin(), all.end(), some.begin(), [](LaneMask a, LaneMask b) { return b == 0 || a != 0; });
}

/// An attempt to order the access `from` before the access `to`.
class HandOver {
 public:
  HandOver(const RaceGroup& group, const Uses& uses, const Race::Side& from, const Race::Side& to)
      : group_(group), uses_(uses), from_(from.record), to_(to.record), across_blocks_(group.race.across_blocks()) {}

  /// For a signal that comes after the first access, as it should.
  std::optional<Advice> advise() {
    // A thread usually signals for its own warp. Failing that, a thread of another warp signals for the block.
    for (const bool in_own_warp : {true, false}) {
      for (const InstructionUse* signal : uses_) {
        if (signal->site <= from_.site || (in_own_warp && signal->threads.at(from_.warp) == 0)) continue;
        if (const InstructionUse* const wait = wait_for(*signal)) return missing_steps(*signal, *wait);
      }
    }
    return std::nullopt;
  }

  std::optional<Advice> advise_on_early_signal() const {
    for (const InstructionUse* signal : uses_) {
      if (!from_.writes() || signal->site >= from_.site || signal->threads.at(from_.warp) == 0) continue;
      const InstructionUse* const wait = wait_for(*signal);
      if (wait == nullptr || signal->record.has(Trait::polls) || !wait->record.has(Trait::polls)) continue;
      if (wait->site < signal->site && wait->threads.at(from_.warp) != 0 && takes_lock(*wait)) {
        return Advice{
            fmt::format("the lock is already unlocked at line {}", line(*signal)),
            fmt::format("move line {} inside the lock, before the fence and the unlock", group_.line(from_.site))};
      }
      if (wait->site > to_.site) continue;
      return Advice{fmt::format("the flag is set at line {}, before the data is written", line(*signal)),
                    fmt::format("write the data first, then call {}, and set the flag last", fence_for(group_.race))};
    }
    return std::nullopt;
  }

 private:
  int line(const InstructionUse& use) const { return group_.line(use.site); }
  bool is_wide_enough(ptx::Scope scope) const { return !across_blocks_ || scope != ptx::Scope::block; }

  static bool takes_lock(const InstructionUse& wait) {
    return wait.record.kind == ptx::AccessKind::atomic && wait.record.has(Trait::polls) &&
           !wait.record.has(Trait::counts);
  }

  bool is_racing(const InstructionUse& use) const {
    return std::any_of(group_.races.begin(), group_.races.end(), [&](const Race& race) {
      return race.earlier.record.site == use.site || race.later.record.site == use.site;
    });
  }

  bool is_same_variable(ShadowAddress a, ShadowAddress b) const {
    if (!is_shared(a) || !is_shared(b)) return owner_of(a) == owner_of(b);
    return !across_blocks_ && group_.context.shared_object_at(a) == group_.context.shared_object_at(b);
  }

  template <class Test>
  const InstructionUse* find_between(std::int64_t after, std::int64_t before, Test test) const {
    const auto found = std::find_if(uses_.begin(), uses_.end(), [&](const InstructionUse* use) {
      return after < use->site && use->site < before && test(*use);
    });
    return found == uses_.end() ? nullptr : *found;
  }

  std::optional<ptx::Site> block_barrier_between(ptx::Site after, ptx::Site before) const {
    const std::vector<ptx::Site>& barriers = group_.context.barriers;
    const auto found = std::upper_bound(barriers.begin(), barriers.end(), after);
    return found != barriers.end() && *found < before ? std::optional(*found) : std::nullopt;
  }

  /// The read that waits for `signal`, if that is a signal at all. The last one before the second access is preferred.
  const InstructionUse* wait_for(const InstructionUse& signal) const {
    if (!is_strong_access(signal) || !signal.record.writes() || is_racing(signal)) return nullptr;
    const bool has_fence = find_between(from_.site, signal.site, is_fence) != nullptr;
    const auto fit = [&](const InstructionUse& use) {
      return std::tuple(use.site < to_.site, use.first_address == signal.first_address, use.record.has(Trait::polls));
    };
    const InstructionUse* wait = nullptr;
    for (const InstructionUse* use : uses_) {
      if (!is_strong_access(*use) || !is_same_variable(use->first_address, signal.first_address)) continue;
      const AccessRecord& read = use->record;
      const bool is_ticket = across_blocks_ && use->site < to_.site &&
                             (read.has(Trait::decides) || (has_fence && read.has(Trait::result_used)));
      if (!(read.has(Trait::polls) || is_ticket) || is_racing(*use)) continue;
      if (wait == nullptr || fit(*use) >= fit(*wait)) wait = use;
    }
    return wait;
  }

  void add_step(std::string_view why, std::string_view help) {
    advice_.why += fmt::format("{}{}", advice_.why.empty() ? "" : "; also, ", why);
    advice_.help += fmt::format("{}{}", advice_.help.empty() ? "" : ". Also ", help);
  }

  void check_scope(const InstructionUse& flag_access) {
    if (is_wide_enough(flag_access.scope)) return;
    add_step(
        fmt::format("the atomic at line {} has block scope, so it orders nothing for other blocks", line(flag_access)),
        fmt::format("use device scope at line {}, for example `atomicExch` instead of `atomicExch_block`",
                    line(flag_access)));
  }

  void check_sender(const InstructionUse& signal, std::string_view signal_name) {
    const InstructionUse* const first = find_between(std::int64_t{from_.site} - 1, from_.site + 1, is_access);
    const ThreadSet senders = first != nullptr ? first->threads : ThreadSet{};
    const bool within_warps = includes_warps(signal.threads, senders);
    std::optional<ptx::Site> barrier = block_barrier_between(from_.site, signal.site);
    const InstructionUse* const warp_barrier = find_between(from_.site, signal.site, [&](const InstructionUse& use) {
      return use.role == InstructionUse::Role::warp_barrier && includes_threads(use.threads, senders);
    });
    if (!barrier && within_warps && warp_barrier != nullptr) barrier = warp_barrier->site;

    // Either every sender has a fence of its own, or the signalling thread has one after the barrier.
    const auto covers_senders = [&](const InstructionUse& use) { return includes_threads(use.threads, senders); };
    const auto is_placed_well = [&](const InstructionUse& use) {
      return is_fence(use) && (covers_senders(use) || !barrier || use.site > *barrier);
    };
    const InstructionUse* const fence = find_between(from_.site, signal.site, [&](const InstructionUse& use) {
      return is_placed_well(use) && is_wide_enough(use.scope);
    });

    if (!barrier && !includes_threads(signal.threads, senders)) {
      const InstructionUse& next = fence == nullptr || covers_senders(*fence) ? signal : *fence;
      add_step(fmt::format("only some threads run line {}, and they do not wait until the others have finished line {}",
                           line(signal), group_.line(from_.site)),
               fmt::format("put {} before line {}, where every thread of the {} reaches it",
                           within_warps ? "`__syncwarp()`" : "`__syncthreads()`", line(next),
                           within_warps ? "warp" : "block"));
    }
    if (fence != nullptr || is_ordered_as(signal, ptx::Ordering::release)) return;
    if (const InstructionUse* const narrow = find_between(from_.site, signal.site, is_placed_well)) {
      return add_step(fmt::format("the fence at line {} only orders accesses for its own block", line(*narrow)),
                      fmt::format("replace the fence at line {} with `__threadfence()`", line(*narrow)));
    }
    add_step(fmt::format("other threads can see {} at line {} before the access at line {} has finished", signal_name,
                         line(signal), group_.line(from_.site)),
             fmt::format("call {} just before line {}", fence_for(group_.race), line(signal)));
  }

  void check_receiver(const InstructionUse& wait) {
    if (wait.site > to_.site) return;
    if (wait.threads.at(to_.warp) == 0 && !block_barrier_between(wait.site, to_.site)) {
      add_step(
          fmt::format("only some threads read the flag at line {}, and the others do not wait for them", line(wait)),
          fmt::format("put `__syncthreads()` between lines {} and {}, where every thread of the block reaches it",
                      line(wait), group_.line(to_.site)));
    }
    // This fence alone would not fix the race. It is named so that the fix leaves no warning behind.
    const auto is_wide_fence = [&](const InstructionUse& use) { return is_fence(use) && is_wide_enough(use.scope); };
    if (advice_.help.empty() || is_ordered_as(wait, ptx::Ordering::acquire) ||
        find_between(wait.site, to_.site, is_wide_fence))
      return;
    if (to_.atomicity == Atomicity::plain || takes_lock(wait)) {
      advice_.help += fmt::format(". Also call {} after line {}", fence_for(group_.race), line(wait));
    }
  }

  Advice missing_steps(const InstructionUse& signal, const InstructionUse& wait) {
    const bool is_lock = takes_lock(wait) && find_between(-1, from_.site, [&](const InstructionUse& use) {
                                               return takes_lock(use) && use.threads.at(from_.warp) != 0 &&
                                                      is_same_variable(use.first_address, wait.first_address);
                                             }) != nullptr;
    check_scope(signal);
    if (line(wait) != line(signal)) check_scope(wait);
    check_sender(signal, is_lock ? "the unlock" : "the new flag or counter");
    if (!is_lock || wait.threads.at(to_.warp) != 0) check_receiver(wait);
    if (!advice_.help.empty()) return advice_;
    if (is_lock) {
      return {fmt::format("the lock that is unlocked at line {} does not protect both accesses", line(signal)),
              "take the same lock around every access to this element"};
    }
    return {
        fmt::format("the flag or counter that is written at line {} does not order these two accesses", line(signal)),
        fmt::format("check that the test at line {} lets a thread go on only when all the threads whose data it uses "
                    "have signalled. If the data is written again later, the writer must also wait for the readers",
                    line(wait))};
  }

  const RaceGroup& group_;
  const Uses& uses_;
  const AccessRecord& from_;
  const AccessRecord& to_;
  const bool across_blocks_;
  Advice advice_;
};

std::optional<Advice> advise_on_plain_flag(const RaceGroup& group) {
  const std::map<ptx::Site, ptx::Site> flags = plain_flags(group.evidence);
  for (const Race& race : group.races) {
    for (const Race::Side* side : {&race.earlier, &race.later}) {
      const auto flag = flags.find(side->record.site);
      if (flag == flags.end() || !race.has_reader()) continue;
      return Advice{
          fmt::format("the flag at line {} is written with an ordinary store. The compiler assumes that no other "
                      "thread changes such a variable, so it may read it only once, or remove a loop that waits for it",
                      group.line(flag->second)),
          fmt::format("declare the flag that line {} writes as `volatile`, as in `volatile int* ready`, or write and "
                      "read it with atomics",
                      group.line(flag->second))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::map<ptx::Site, ptx::Site> plain_flags(const Evidence& evidence) {
  const Uses uses = in_program_order(evidence);
  std::map<ptx::Site, ptx::Site> flags;
  std::vector<ptx::Site> writes;
  bool follows_fence = false;
  for (const InstructionUse* use : uses) {
    if (is_fence(*use)) follows_fence = true;
    if (!is_access(*use)) continue;
    if (std::exchange(follows_fence, false)) {
      if (use->record.kind == ptx::AccessKind::store && use->record.atomicity == Atomicity::plain) {
        for (const ptx::Site write : writes) flags.emplace(write, use->site);
      }
      writes.clear();
    }
    if (use->record.writes()) writes.push_back(use->site);
  }
  return flags;
}

std::optional<Advice> advise_on_flags(const RaceGroup& group) {
  const Uses uses = in_program_order(group.evidence);
  // The flag is more likely meant to follow the write than the read.
  const bool earlier_writes = group.race.earlier.record.writes();
  const Race::Side& writer = earlier_writes ? group.race.earlier : group.race.later;
  const Race::Side& other = earlier_writes ? group.race.later : group.race.earlier;
  if (auto advice = HandOver(group, uses, writer, other).advise()) return advice;
  if (auto advice = HandOver(group, uses, writer, other).advise_on_early_signal()) return advice;
  if (auto advice = HandOver(group, uses, other, writer).advise()) return advice;
  return advise_on_plain_flag(group);
}

}  // namespace cudalab::detectors
