#include "grader/report/timeline_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/support/text.hpp"
#include "grader/report/activity.hpp"
#include "grader/report/text/wording.hpp"

namespace cudalab::report {
namespace {

void add_rows(std::vector<TimelineRow>& rows, const Trace& trace, TrackId track, std::vector<OpId> operations) {
  std::stable_sort(operations.begin(), operations.end(),
                   [&](OpId a, OpId b) { return trace.operations[a].start_us < trace.operations[b].start_us; });
  const std::size_t first = rows.size();
  std::vector<double> busy_until;
  for (const OpId id : operations) {
    const Operation& operation = trace.operations[id];
    const bool instant = operation.end_us <= operation.start_us;
    std::size_t row = 0;
    while (row < busy_until.size() && !instant && busy_until[row] > operation.start_us + 1e-6) ++row;
    if (row == busy_until.size()) {
      busy_until.push_back(0);
      rows.push_back({track_label(trace.tracks[track]) + (row == 0 ? "" : fmt::format(" ({})", row + 1)), {}});
    }
    busy_until[row] = std::max(busy_until[row], operation.end_us);
    rows[first + row].operations.push_back(id);
  }
}

std::string access_text(const Trace& trace, const Access& access) {
  const ByteRange bounds = access.bytes.bounds();
  const std::uint64_t size = access.bytes.size();
  return fmt::format("{}{} {}bytes {}..{} of {}", is_atomic(access.mode) ? "atomically " : "",
                     writes(access.mode) ? "writes" : "reads", size == bounds.size() ? "" : fmt::format("{} of ", size),
                     bounds.begin, bounds.end - 1, short_name(trace.buffers.at(access.buffer)));
}

}  // namespace

std::vector<TimelineRow> timeline_rows(const Trace& trace) {
  std::vector<std::vector<OpId>> by_track(trace.tracks.size());
  for (OpId id = 0; id < trace.operations.size(); ++id) by_track.at(trace.operations[id].track).push_back(id);
  std::vector<TimelineRow> rows;
  for (const TrackId track : tracks_in_use(trace)) add_rows(rows, trace, track, std::move(by_track[track]));
  return rows;
}

std::vector<std::string> operation_facts(const Trace& trace, const Operation& operation) {
  constexpr std::size_t kMostAccesses = 12;
  std::vector<std::string> facts;
  if (operation.is_library_call()) {
    facts.emplace_back("a library call");
  } else if (operation.kernel) {
    facts.push_back(
        fmt::format("grid {}, block {}", extent_text(operation.kernel->grid), extent_text(operation.kernel->block)));
  } else if (operation.is_work()) {
    facts.push_back(counted(operation.bytes, "byte") + (operation.call.empty() ? "" : " by " + operation.call));
  }
  if (const CopyRecord& copy = operation.copy; operation.is_peer_copy()) {
    facts.push_back(fmt::format("from GPU {} to GPU {}{}", copy.from_gpu.value_or(0), copy.to_gpu.value_or(0),
                                copy.through_host ? ", through the host, because peer access is not enabled" : ""));
  }
  for (std::size_t i = 0; i < std::min(operation.accesses.size(), kMostAccesses); ++i) {
    if (!operation.accesses[i].bytes.empty()) facts.push_back(access_text(trace, operation.accesses[i]));
  }
  if (operation.accesses.size() > kMostAccesses) {
    facts.push_back("and " + counted(operation.accesses.size() - kMostAccesses, "more access", "more accesses"));
  }
  return facts;
}

std::string_view reason_text(Reason reason) {
  switch (reason) {
    case Reason::stream_order:
      return "stream order";
    case Reason::host_order:
      return "host order";
    case Reason::event:
      return "an event";
    case Reason::default_stream:
      return "the default stream's rule";
    case Reason::graph:
      return "a graph edge";
    case Reason::host_wait:
      return "the host's wait";
    case Reason::thread_sync:
      return "thread synchronisation";
    case Reason::unrelated_lock:
      break;
  }
  return "a mutex";
}

std::vector<const Finding*> races_of(const Trace& trace) {
  std::vector<const Finding*> races;
  for (const Finding& finding : trace.findings) {
    const bool is_race = finding.kind == FindingKind::stream_race || finding.kind == FindingKind::host_race;
    if (is_race && finding.operations.size() >= 2) races.push_back(&finding);
  }
  return races;
}

}  // namespace cudalab::report
