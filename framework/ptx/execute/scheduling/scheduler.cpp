#include "framework/ptx/execute/scheduling/scheduler.hpp"

#include <algorithm>

#include "framework/ptx/execute/interpreter.hpp"
#include "framework/ptx/execute/services.hpp"
#include "framework/ptx/lower/addresses.hpp"
#include "framework/support/limits.hpp"

namespace cudalab::ptx {
namespace {

// In warp instructions.
constexpr std::uint64_t kShortWait = 20'000;
constexpr std::uint64_t kLongWait = 2'000'000;
constexpr std::uint64_t kCostOfAWarp = 16;

/// The most blocks that any GPU with this many multiprocessors runs at once.
std::uint64_t most_resident_blocks(const Launch& launch, const Machine& machine) {
  if (launch.cooperative) return launch.grid.volume();
  return std::max(machine.multiprocessors, 1U) * std::min<std::uint64_t>(32, 2048 / launch.block.volume());
}

}  // namespace

Scheduler::Scheduler(Context& context)
    : context_(context),
      warps_(context),
      next_block_(context.launch.first_block),
      most_resident_(most_resident_blocks(context.launch, context.machine)) {}

Progress Scheduler::run(BlockDealer* dealer) {
  if (outcome_) return *outcome_;
  dealer_ = dealer;
  Progress progress = Progress::finished;
  try {
    progress = run_grid();
  } catch (const Halt& halt) {
    progress = halt.progress;
  }
  if (progress == Progress::blocked) return progress;
  context_.machine.cycles += longest_cycles_;
  return *(outcome_ = progress);
}

Progress Scheduler::run_grid() {
  const Activity& now = context_.activity;
  Activity at_last_progress = now;
  std::uint64_t accesses_when_idle = kNoLimit;  // Not counted yet.
  for (unsigned idle_sweeps = 0;;) {
    sweep();
    if (resident_.empty() && next_block_ == context_.launch.grid.volume()) return Progress::finished;
    if (now.progress_events == at_last_progress.progress_events &&
        !(context_.machine.alone && now.writes != at_last_progress.writes)) {
      if (accesses_when_idle == kNoLimit && now.instructions - at_last_progress.instructions > kShortWait) {
        accesses_when_idle = accesses_outside_spins();
      }
      if (++idle_sweeps <= 1 || !is_blocked(at_last_progress)) continue;
      if (!context_.machine.alone || accesses_when_idle == accesses_outside_spins()) return Progress::blocked;
    }
    at_last_progress = now;
    accesses_when_idle = kNoLimit;
    idle_sweeps = 0;
  }
}

/// A wait that ends can look like a spin: the phases of an mbarrier give the same two answers again and again. But the
/// warp then goes on to other accesses.
std::uint64_t Scheduler::accesses_outside_spins() const {
  std::uint64_t accesses = 0, executions = 0;
  for (const Instruction& instruction : context_.program.code) {
    executions += context_.sites[instruction.site].warps;
    if (accesses_memory(instruction.op) && !instruction.memory.spins) accesses += executions;
  }
  return accesses;
}

/// Gives each resident block a turn, then starts others. After one finishes, the older ones come first again.
void Scheduler::sweep() {
  std::erase_if(resident_, [&](Block* block) { return run_block(*block); });
  while (resident_.size() < most_resident_) {
    if (dealer_ && resident_.empty()) next_block_ = dealer_->next_block(next_block_);
    if (next_block_ >= context_.launch.grid.volume()) return;
    Block& block = start_block();
    if (!run_block(block)) {
      if (context_.machine.speculation) throw Halt{Progress::abandoned};
      resident_.push_back(&block);
    } else if (!resident_.empty()) {
      return;
    }
  }
}

/// Whether to park the launch. If the host or another launch can run, a spin parks it soon, and any other wait later.
/// If nothing else can run, parking means a hang, so the launch must have done nothing but spin for a long time.
bool Scheduler::is_blocked(const Activity& at_last_progress) const {
  const Activity& now = context_.activity;
  const bool only_spins = now.stalls - at_last_progress.stalls == now.spins - at_last_progress.spins &&
                          now.full_turns == at_last_progress.full_turns;
  const std::uint64_t waited = now.instructions - at_last_progress.instructions;
  if (context_.machine.alone) return only_spins && waited > kLongWait;
  return waited > (only_spins ? kShortWait : kLongWait);
}

Block& Scheduler::start_block() {
  const Object& last = context_.shared_objects.back();
  const std::uint64_t shared_bytes = std::uint64_t{last.offset} + last.size;
  if (idle_.empty()) {
    if (shared_bytes > address::kMostSharedBytes / 2) {
      context_.halt({.kind = FaultKind::limit, .detail = "a block needs more than 256 KiB of shared memory"},
                    Progress::abandoned);
    }
    context_.reserve(sizeof(Block) + shared_bytes * TaggedBytes::kCostPerByte, 0);
    idle_.push_back(&blocks_.emplace_back(
        Block{.slot = static_cast<std::uint32_t>(blocks_.size()), .shared = TaggedBytes(shared_bytes)}));
  }
  Block& block = *idle_.back();
  idle_.pop_back();

  const Dim3& grid = context_.launch.grid;
  block.number = next_block_++;
  // The numbers always ascend, because the checks and the shortcuts rely on that.
  const std::uint64_t place =
      context_.machine.thread_order == ThreadOrder::ascending ? block.number : grid.volume() - 1 - block.number;
  const auto [x, y, z] = grid.index_of(place);
  block.index = {x, y, z};
  block.instructions = 0;
  const std::uint32_t threads = context_.launch.block.volume();
  for (std::uint32_t first = 0; first < threads; first += kWarpSize) {
    block.live[first / kWarpSize] = low_bits(std::min(threads - first, kWarpSize));
    block.live_warps |= 1U << first / kWarpSize;
  }
  block.shared.mark_never_written(0, shared_bytes);
  block.attached_copies.clear();
  block.work_done.clear();
  block.unwritten.clear();
  for (const Object& object : context_.shared_objects) block.unwritten.push_back(object.size);
  context_.observer.block_started(block.number, block.slot);
  return block;
}

bool Scheduler::run_block(Block& block) {
  const Activity& now = context_.activity;
  const std::uint64_t started = now.instructions;
  for (std::uint64_t last_work = started;;) {
    const Activity before = now;
    run_round(block);
    if (block.live_warps == 0) break;
    if (now.instructions == before.instructions) report_deadlock(block);
    const bool worked = now.progress_events != before.progress_events || now.writes != before.writes ||
                        now.full_turns != before.full_turns;
    if (worked) last_work = now.instructions;
    if (now.stalls == before.stalls) continue;
    const bool spun = !worked && now.spins != before.spins;
    if (spun || now.instructions - last_work > kShortWait || now.instructions - started > kLongWait) return false;
  }
  context_.observer.block_finished(block.slot);
  if (LaunchWatch* watch = context_.machine.watch) watch->blocks_done.fetch_add(1, std::memory_order_relaxed);
  idle_.push_back(&block);
  return true;
}

[[gnu::always_inline]] inline void Scheduler::run_round(Block& block) {
  for_each_lane(
      block.live_warps,
      context_.machine.thread_order, [&](unsigned index) __attribute__((always_inline)) { run_turn(block, index); });
}

[[gnu::always_inline]] inline void Scheduler::run_turn(Block& block, unsigned index) {
  if (!block.warps[index]) {
    block.warps[index] = &warps_.start(block, index);
    context_.activity.instructions += kCostOfAWarp;
  }
  Warp& warp = *block.warps[index];
  const std::uint64_t before = warp.instructions;
  run_warp(context_, warp);
  context_.activity.instructions += warp.instructions - before;
  charge(warp);
  if (block.live[index] != 0) return;
  longest_warp_ = std::max(longest_warp_, warp.instructions);
  longest_wait_ = std::max(longest_wait_, warp.waited_cycles);
  longest_cycles_ = std::max(longest_cycles_, cycles_of(warp));
  warps_.finish(warp);
  block.warps[index] = nullptr;
}

[[gnu::always_inline]] inline void Scheduler::charge(const Warp& warp) {
  Machine& machine = context_.machine;
  const std::uint64_t cost = context_.activity.instructions - charged_;
  charged_ += cost;
  const bool run_is_spent =
      cost > machine.instructions_left || (machine.watch && machine.watch->stop.load(std::memory_order_relaxed));
  machine.instructions_left -= std::min(cost, machine.instructions_left);
  if ((warp.block->instructions += cost) > machine.block_instructions || run_is_spent) report_spent(warp, run_is_spent);
}

void Scheduler::report_spent(const Warp& warp, bool run_is_spent) {
  const Machine& machine = context_.machine;
  const auto paths = warp.paths.all();
  const auto first =
      std::min_element(paths.begin(), paths.end(), [](const Path& a, const Path& b) { return a.rank() < b.rank(); });
  const Path at = first == paths.end() ? Path{.lanes = 1} : *first;
  const std::string detail =
      run_is_spent ? "together, the kernels have run as many instructions as one run may"
                   : "one block has run " + std::to_string(machine.block_instructions) + " warp instructions";
  context_.halt(Context::fault(FaultKind::budget_spent, warp, at.site, first_lane(at.lanes), detail),
                Progress::abandoned);
}

/// Blames a warp collective if lanes wait at one, because those lanes are why the others are stuck at a barrier.
void Scheduler::report_deadlock(const Block& block) {
  Fault fault;
  for (const Path::State state : {Path::State::at_barrier, Path::State::at_collective}) {
    for_each_lane(block.live_warps, [&](unsigned index) {
      const Warp& warp = *block.warps[index];
      for (const Path& path : warp.paths.all()) {
        if (path.state != state) continue;
        const bool at_barrier = state == Path::State::at_barrier;
        fault = Context::fault(FaultKind::deadlock, warp, path.site, first_lane(path.lanes),
                               at_barrier ? "threads wait at a barrier that the rest never reach"
                                          : "the mask names lanes of the warp that never reach this call");
      }
    });
  }
  context_.halt(fault, Progress::abandoned);
}

}  // namespace cudalab::ptx
