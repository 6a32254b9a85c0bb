#include "framework/detectors/kernel/checked_launch.hpp"

#include <map>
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
        execution(launch, machine, listener) {}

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

  std::vector<Access> accesses() const {
    std::map<std::pair<BufferId, AccessMode>, SourceLine> first_lines;
    for (const Traffic& traffic : listener.traffic()) {
      if (!traffic.buffer) continue;
      SourceLine& line = first_lines[{*traffic.buffer, traffic.mode}];
      if (!line.known()) line = execution.line_of(traffic.site);
    }
    std::vector<Access> footprints = listener.footprints();
    for (Access& access : footprints) access.at = first_lines[{access.buffer, access.mode}];
    return footprints;
  }

  DiagnosticContext context(const KernelRecord& kernel) const {
    std::vector<SourceLine> barriers;
    for (const LineCounters& line : kernel.lines) {
      if (line.counters[Counter::barriers] > 0) barriers.push_back(line.at);
    }
    constexpr std::size_t kLongestName = 80;  // A library's template arguments can fill a screen.
    const std::size_t arguments = kernel.name.size() > kLongestName ? kernel.name.find('<') : std::string::npos;
    return {.kernel = arguments == std::string::npos ? kernel.name : kernel.name.substr(0, arguments) + "<...>",
            .grid = launch.grid,
            .block = launch.block,
            .dynamic_shared_bytes = launch.dynamic_shared_bytes,
            .launched_at = launched_at,
            .shared_objects = execution.shared_objects(),
            .barriers = std::move(barriers),
            .line_of = [this](ptx::Site site) { return execution.line_of(site); },
            .in_toolkit = [this](ptx::Site site) { return execution.in_toolkit(site); },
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
