#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule timer_spans(Settings& settings) {
  const WorkKind from = work_setting(settings, "before_all", kUploads),
                 until = work_setting(settings, "after_all", kDownloads);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> first = analysis.contributing(from), last = analysis.contributing(until);
    const auto starts = [&](OpId id) {
      return std::all_of(first.begin(), first.end(), [&](OpId work) { return analysis.order.before(id, work); });
    };
    const auto stops = [&](OpId id) {
      return std::all_of(last.begin(), last.end(), [&](OpId work) { return analysis.order.before(work, id); });
    };
    bool clock_started = false, clock_stopped = false;
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      const Operation& op = analysis.op(id);
      if (op.kind == OpKind::elapsed_time && starts(op.timer.start) && stops(op.timer.stop)) return std::nullopt;
      if (op.kind != OpKind::clock_read) continue;
      clock_started = clock_started || starts(id);
      clock_stopped = clock_stopped || stops(id);
    }
    if (!clock_started)
      return Breach{fmt::format("no timer starts before the first {} and stops after the last {}", from.singular,
                                until.singular)};
    if (!clock_stopped)
      return Breach{
          fmt::format("the timer stops too early: the host never reads the clock after it has waited for the last {}",
                      until.singular)};
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
