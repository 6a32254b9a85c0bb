#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "framework/detectors/operations/analysis.hpp"
#include "framework/trace/explain.hpp"

namespace cudalab::detectors {
namespace {

struct WaitsAtLine {
  std::vector<OpId> unrecorded;
  bool some_recorded = false;
};

bool has_work_between(const Analysis& analysis, OpId first, OpId last) {
  for (OpId id = first; id < last; ++id) {
    if (analysis.op(id).is_work()) return true;
  }
  return false;
}

}  // namespace

std::vector<Finding> check_unrecorded_events(const Analysis& analysis) {
  std::map<ResourceId, OpId> first_record;
  std::map<SourceLine, WaitsAtLine> lines;
  for (OpId id = 0; id < analysis.size(); ++id) {
    const Operation& op = analysis.op(id);
    if (!op.event) continue;
    if (op.kind == OpKind::event_record) first_record.try_emplace(*op.event, id);
    const bool waits = op.kind == OpKind::event_wait || (op.kind == OpKind::host_wait && op.wait == WaitKind::event);
    if (!waits || op.in_toolkit) continue;
    if (first_record.contains(*op.event) || awaited_record(op)) {
      lines[op.at].some_recorded = true;
    } else {
      lines[op.at].unrecorded.push_back(id);
    }
  }

  std::vector<Finding> findings;
  for (const auto& line : lines) {
    const WaitsAtLine& waits = line.second;
    // A ring of buffers waits for a buffer's "free" event before it fills the buffer. The first time round, that
    // event has not been recorded yet, and that is fine.
    const auto is_first_lap = [&](OpId id) {
      const auto record = first_record.find(*analysis.op(id).event);
      if (record == first_record.end()) return waits.some_recorded;
      if (analysis.op(id).kind == OpKind::host_wait) {
        return waits.some_recorded || waits.unrecorded.size() > 1 || has_work_between(analysis, id, record->second);
      }
      return analysis.order.before(id, record->second) || (waits.some_recorded && analysis.conflicts.races.empty());
    };
    const auto idle = std::find_if_not(waits.unrecorded.begin(), waits.unrecorded.end(), is_first_lap);
    if (idle == waits.unrecorded.end()) continue;

    const Operation& wait = analysis.op(*idle);
    Finding finding{.kind = FindingKind::unrecorded_event,
                    .message = fmt::format("{} waits for nothing, because its event has not been recorded", wait.call),
                    .locations = {{wait.at, "does not wait"}},
                    .notes = {"a wait uses the last cudaEventRecord that was called before it, and never a later one"},
                    .help = "call cudaEventRecord after the work to wait for, and before this wait",
                    .operations = {*idle}};
    if (const auto record = first_record.find(*wait.event); record != first_record.end()) {
      finding.locations.push_back({analysis.op(record->second).at, "the event is first recorded here, too late"});
      finding.help =
          fmt::format("move this wait after the cudaEventRecord of line {}, together with the work that must wait",
                      analysis.op(record->second).at.line);
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace cudalab::detectors
