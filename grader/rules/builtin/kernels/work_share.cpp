// How much of the work is left to one thread, warp, block, stream or GPU. Work is the bytes of global memory that
// contributing kernels load and store, so an idle block adds nothing. For a warp it is instructions, which also shows
// work that stays on the chip.
//
// For threads, warps and blocks this is span divided by work, as in the analysis of parallel algorithms. A launch
// weighs as much as its busiest thread or block, and the span is the heaviest chain of launches that wait for each
// other. So a thousand launches of one block in a row have a share of 100%, but eight such launches on eight streams
// have 12.5%.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {
namespace {

/// The work of the busiest thread, block, stream or GPU, and the launch to point at.
struct Busiest {
  std::uint64_t work = 0;
  OpId launch = 0;
};

std::uint64_t figure_of(const RunAnalysis& analysis, OpId id, std::uint64_t KernelRecord::*figure) {
  const std::optional<KernelRecord>& kernel = analysis.op(id).kernel;
  return kernel && analysis.provenance.contributes[id] ? (*kernel).*figure : 0;
}

template <std::uint64_t KernelRecord::*kFigure>
Busiest heaviest_chain(const RunAnalysis& analysis) {
  Busiest busiest;
  std::uint64_t heaviest_launch = 0;
  std::vector<std::uint64_t> chain_to(analysis.trace.operations.size());
  for (OpId id = 0; id < chain_to.size(); ++id) {
    for (const Dependency& dependency : analysis.op(id).after) {
      if (dependency.reason != Reason::unrelated_lock) chain_to[id] = std::max(chain_to[id], chain_to[dependency.on]);
    }
    const std::uint64_t own = figure_of(analysis, id, kFigure);
    chain_to[id] += own;
    busiest.work = std::max(busiest.work, chain_to[id]);
    if (own > heaviest_launch) {
      heaviest_launch = own;
      busiest.launch = id;
    }
  }
  return busiest;
}

/// `group_of` gives the number of a launch's stream or GPU.
template <class GroupOf>
Busiest busiest_group(const RunAnalysis& analysis, GroupOf group_of) {
  Busiest busiest;
  std::map<std::uint32_t, std::uint64_t> by_group;
  for (const OpId id : analysis.contributing(kKernels)) {
    const std::uint64_t bytes = by_group[group_of(id)] += figure_of(analysis, id, &KernelRecord::global_bytes);
    if (bytes > busiest.work) busiest = {bytes, id};
  }
  return busiest;
}

Busiest busiest_stream(const RunAnalysis& analysis) {
  return busiest_group(analysis, [&](OpId id) { return analysis.op(id).track; });
}

Busiest busiest_gpu(const RunAnalysis& analysis) {
  return busiest_group(analysis, [&](OpId id) { return analysis.gpu_of(id); });
}

struct Worker {
  std::string_view name;
  Busiest (*find_busiest)(const RunAnalysis&);
  std::string_view phrase;  ///< It completes "the work is done by only one ...".
  std::string_view work = "the work (the loads and stores in global memory)";
  std::uint64_t (*work_of)(const KernelRecord&) = [](const KernelRecord& kernel) { return kernel.global_bytes; };
};

constexpr std::array<Worker, 5> kWorkers{
    {{"thread", heaviest_chain<&KernelRecord::busiest_thread_bytes>, "thread at a time"},
     {"warp", heaviest_chain<&KernelRecord::longest_warp>, "warp at a time", "the work (the instructions)",
      [](const KernelRecord& kernel) { return kernel.totals[Counter::instructions]; }},
     {"block", heaviest_chain<&KernelRecord::busiest_block_bytes>, "block at a time"},
     {"stream", busiest_stream, "stream at a time"},
     {"gpu", busiest_gpu, "GPU"}}};

}  // namespace

Rule work_share(Settings& settings) {
  const Worker worker = row_setting(settings, "busiest", kWorkers);
  const expression::Expression limit = required_expression(settings, "at_most");
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> kernels = analysis.contributing(kKernels);
    if (kernels.empty()) return none_contributes(kKernels);
    std::uint64_t total = 0;
    for (const OpId id : kernels) {
      if (const std::optional<KernelRecord>& kernel = analysis.op(id).kernel) total += worker.work_of(*kernel);
    }
    const Busiest busiest = worker.find_busiest(analysis);
    const double share = static_cast<double>(busiest.work) / std::max<std::uint64_t>(total, 1);
    if (share <= analysis.value_of(limit)) return std::nullopt;
    return analysis.breach(
        fmt::format("{:g}% of {} is done by only one {}; "
                    "the limit is {:.3g}%. Look at {}",
                    share < 0.01 ? std::ceil(10'000 * share) / 100 : std::ceil(100 * share), worker.work, worker.phrase,
                    100 * analysis.value_of(limit), analysis.named(busiest.launch)),
        {busiest.launch});
  };
}

}  // namespace cudalab::rules
