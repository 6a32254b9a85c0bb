#include "framework/detectors/kernel/checked_launch.hpp"

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "framework/detectors/kernel/launch_listener.hpp"
#include "framework/detectors/kernel/messages/launch_findings.hpp"
#include "framework/ptx/execution.hpp"

namespace cudalab::detectors {

struct CheckedLaunch::State {
  State(ptx::Launch what, SourceLine where, ptx::Machine& on, ShadowPool& shadows)
      : launch(std::move(what)),
        launched_at(std::move(where)),
        machine(on),
        listener(launch.block.volume(), shadows),
        execution(launch, machine, listener) {
    if (execution.has_fences()) listener.expect_fences();
  }

  std::vector<LineCounters> line_counters() const {
    std::map<std::pair<SourceLine, std::optional<BufferId>>, Counters> sums;
    const std::vector<Counters> by_site = execution.instruction_counters();
    const SourceLine* line = nullptr;
    Counters* sum = nullptr;
    for (ptx::Site site = 0; site < by_site.size(); ++site) {
      if (by_site[site] == Counters{}) continue;
      if (line == nullptr || *line != execution.line_of(site)) {
        line = &execution.line_of(site);
        sum = &sums[{*line, std::nullopt}];
      }
      *sum += by_site[site];
    }
    for (const Traffic& traffic : listener.traffic()) {
      sums[{execution.line_of(traffic.site), traffic.buffer}] += traffic.counters;
    }
    std::vector<LineCounters> lines;
    lines.reserve(sums.size());
    for (const auto& [key, counters] : sums) lines.push_back({key.first, key.second, counters});
    return lines;
  }

  KernelRecord record() const {
    KernelRecord kernel{.name = launch.kernel->name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .shared_bytes = launch.kernel->static_shared_bytes + launch.dynamic_shared_bytes,
                        .fenced = listener.fenced_beyond_block(),
                        .lines = line_counters(),
                        .longest_warp = execution.longest_warp(),
                        .longest_wait = execution.longest_wait(),
                        .busiest_address = listener.cell_counters().busiest_address,
                        .global_bytes = listener.work_share().bytes,
                        .busiest_thread_bytes = listener.work_share().busiest_thread_bytes,
                        .busiest_block_bytes = listener.work_share().busiest_block_bytes,
                        .repeated_store_bytes = listener.cell_counters().repeated_store_bytes};
    for (const LineCounters& line : kernel.lines) kernel.totals += line.counters;
    return kernel;
  }

  std::vector<Access> accesses() {
    struct Summary {
      SourceLine first_line;
      bool only_decides = true;
      bool waits = false;
    };
    std::map<std::tuple<BufferId, AccessMode, AtomicScope>, Summary> summaries;
    const std::set<ptx::Site>& guesses = listener.evidence().guess_loads;
    for (const Traffic& traffic : listener.traffic()) {
      if (!traffic.buffer) continue;
      Summary& summary = summaries[{*traffic.buffer, traffic.footprint.mode, traffic.footprint.scope}];
      if (!summary.first_line.known()) summary.first_line = execution.line_of(traffic.site);
      summary.only_decides &= traffic.only_decides || guesses.contains(traffic.site);
      summary.waits |= traffic.waits;
    }
    std::vector<Access> footprints = listener.footprints();
    std::vector<Access>
        flags;  // An atomic that waits on a flag is also a reader of it, so a volatile store may set it.
    for (Access& access : footprints) {
      const Summary& summary = summaries[{access.buffer, access.mode, access.scope}];
      access.at = summary.first_line;
      access.only_decides = access.mode == AccessMode::read && summary.only_decides;
      if (summary.waits) flags.emplace_back(access).mode = AccessMode::atomic_read;
    }
    footprints.insert(footprints.end(), flags.begin(), flags.end());
    return footprints;
  }

  std::vector<ptx::Site> barriers_that_ran() const {
    const std::vector<Counters> by_site = execution.instruction_counters();
    std::vector<ptx::Site> barriers;
    for (ptx::Site site = 0; site < by_site.size(); ++site) {
      if (by_site[site][Counter::barriers] > 0) barriers.push_back(site);
    }
    return barriers;
  }

  DiagnosticContext context(const KernelRecord& kernel) {
    constexpr std::size_t kLongestName = 80;  // A library's template arguments can fill a screen.
    const std::size_t arguments = kernel.name.size() > kLongestName ? kernel.name.find('<') : std::string::npos;
    return {.kernel = arguments == std::string::npos ? kernel.name : kernel.name.substr(0, arguments) + "<...>",
            .grid = launch.grid,
            .block = launch.block,
            .dynamic_shared_bytes = launch.dynamic_shared_bytes,
            .launched_at = launched_at,
            .shared_objects = execution.shared_objects(),
            .extern_names = execution.extern_shared_names(),
            .barriers = listener.evidence().races.races().empty() ? std::vector<ptx::Site>() : barriers_that_ran(),
            .line_of = [this](ptx::Site site) { return execution.line_of(site); },
            .in_toolkit = [this](ptx::Site site) { return execution.in_toolkit(site); },
            .in_library = [this](ptx::Site site) { return execution.in_library(site); },
            .callers_of = [this](ptx::Site site) { return execution.callers_of(site); },
            .buffer = [this](BufferId id) -> const Buffer& { return machine.memory.at(id).buffer; }};
  }

  ptx::Launch launch;
  SourceLine launched_at;
  ptx::Machine& machine;
  LaunchListener listener;
  ptx::Execution execution;
  ptx::Progress progress = ptx::Progress::finished;
};

CheckedLaunch::CheckedLaunch(ptx::Launch launch, SourceLine launched_at, ptx::Machine& machine, ShadowPool& shadows)
    : state_(std::make_unique<State>(std::move(launch), std::move(launched_at), machine, shadows)) {}

CheckedLaunch::~CheckedLaunch() = default;

ptx::Progress CheckedLaunch::run() { return state_->progress = state_->execution.run(); }

std::string CheckedLaunch::take_printed() { return state_->execution.take_printed(); }

LaunchReport CheckedLaunch::finish() {
  std::optional<ptx::Site> spinning_at;
  if (state_->progress == ptx::Progress::blocked) spinning_at = state_->execution.spinning_at();
  LaunchReport report{state_->record(), state_->accesses()};
  report.findings = launch_findings(state_->listener.evidence(), state_->context(report.kernel), spinning_at);
  return report;
}

}  // namespace cudalab::detectors
