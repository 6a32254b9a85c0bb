#include "framework/ptx/execution.hpp"

#include <utility>

#include "framework/ptx/execute/scheduling/scheduler.hpp"

namespace cudalab::ptx {
namespace {

Counters counters_of(const Instruction& instruction, const SiteState& totals) {
  Counters counters;
  counters[Counter::local_requests] = totals.local_requests;
  if (!instruction.counted) return counters;
  const auto count_if = [&](Counter counter, bool applies) { counters[counter] = applies ? totals.warps : 0; };
  counters[Counter::instructions] = totals.warps;
  counters[Counter::thread_instructions] = totals.threads;
  counters[Counter::divergent_branches] = totals.divergences;
  count_if(Counter::double_instructions, instruction.cost == Cost::double_precision);
  count_if(Counter::special_instructions, instruction.cost == Cost::special);
  count_if(Counter::branches, instruction.op == Op::branch && instruction.guarded());
  count_if(Counter::barriers, instruction.op == Op::barrier);
  count_if(Counter::shuffles,
           instruction.collective >= Collective::shuffle_up && instruction.collective <= Collective::reduce_xor);
  return counters;
}

}  // namespace

Execution::Execution(const Launch& launch, Machine& machine, Observer& observer)
    : context_(std::make_unique<Context>(launch, machine, observer)),
      scheduler_(std::make_unique<Scheduler>(*context_)) {}

Execution::~Execution() = default;

Progress Execution::run() { return scheduler_->run(); }

std::size_t Execution::site_count() const { return context_->program.code.size(); }

const SourceLine& Execution::line_of(Site site) const {
  return context_->program.lines[context_->program.code.at(site).line];
}

bool Execution::in_toolkit(Site site) const { return context_->program.code.at(site).in_toolkit; }

Site Execution::spinning_at() const { return context_->last_stall; }

std::span<const Object> Execution::shared_objects() const { return context_->shared_objects; }

std::vector<Counters> Execution::instruction_counters() const {
  std::vector<Counters> counters;
  counters.reserve(site_count());
  SiteState totals;
  for (const Instruction& instruction : context_->program.code) {
    const SiteState& site = context_->sites[instruction.site];
    totals = {totals.warps + site.warps, totals.threads + site.threads, site.divergences, site.local_requests};
    counters.push_back(counters_of(instruction, totals));
  }
  return counters;
}

std::uint64_t Execution::longest_warp() const { return scheduler_->longest_warp(); }

std::uint64_t Execution::longest_wait() const { return scheduler_->longest_wait(); }

std::string Execution::take_printed() { return std::exchange(context_->printed, {}); }

}  // namespace cudalab::ptx
