#include <fmt/format.h>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

namespace {

bool is_result(const std::vector<std::byte>& returned, float milliseconds) {
  const double widened = milliseconds;
  const auto begins_with = [&](const auto& value) {
    return returned.size() >= sizeof value &&
           holds_bytes(std::span(returned).first(sizeof value), std::as_bytes(std::span(&value, 1)));
  };
  return begins_with(milliseconds) || begins_with(widened);
}

/// Reports the first operation that must lie between the timer's two events, but may not.
std::optional<Breach> missed_operation(const RunAnalysis& analysis, const TimerRecord& timer, const WorkKind& from,
                                       const WorkKind& until) {
  for (const OpId id : analysis.contributing(from)) {
    if (analysis.order.before(timer.start, id)) continue;
    return analysis.breach(
        fmt::format(
            "the timer can start too late: nothing makes the start event (line {}, on {}) happen before {} on {}",
            analysis.op(timer.start).at.line, describe(analysis.track_of(timer.start)), analysis.named(id),
            describe(analysis.track_of(id))),
        {timer.start, id});
  }
  for (const OpId id : analysis.contributing(until)) {
    if (analysis.order.before(id, timer.stop)) continue;
    return analysis.breach(
        fmt::format("the timer can stop too early: the stop event (line {}, on {}) does not wait for {} on {}",
                    analysis.op(timer.stop).at.line, describe(analysis.track_of(timer.stop)), analysis.named(id),
                    describe(analysis.track_of(id))),
        {timer.stop, id});
  }
  return std::nullopt;
}

std::optional<Breach> wrongly_included(const RunAnalysis& analysis, const TimerRecord& timer,
                                       const WorkKind& excluded) {
  for (const OpId id : analysis.contributing(excluded)) {
    if (analysis.order.before(id, timer.start) || analysis.order.before(timer.stop, id)) continue;
    return analysis.breach(
        fmt::format("{} can run between the start event and the stop event, so its time is counted too",
                    analysis.named(id)),
        {id, timer.start, timer.stop});
  }
  return std::nullopt;
}

}  // namespace

Rule returns_elapsed_time(Settings& settings) {
  const WorkKind from = work_setting(settings, "before_all", kUploads),
                 until = work_setting(settings, "after_all", kDownloads);
  std::optional<WorkKind> excluded;
  if (!settings.words("without", names_in(kWorkKinds)).empty()) excluded = work_setting(settings, "without");
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    std::optional<Breach> breach;
    std::vector<OpId> timers;
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      const Operation& op = analysis.op(id);
      if (op.kind != OpKind::elapsed_time) continue;
      timers.push_back(id);
      if (!is_result(analysis.run.outcome.returned, op.timer.milliseconds)) continue;
      breach = missed_operation(analysis, op.timer, from, until);
      if (!breach && excluded) breach = wrongly_included(analysis, op.timer, *excluded);
      if (!breach) return std::nullopt;
    }
    if (breach) return breach;
    if (timers.empty())
      return Breach{
          "your function must return a time from cudaEventElapsedTime, but it makes no successful call to that"};
    return analysis.breach(
        fmt::format("cudaEventElapsedTime gave {} ms at line {}, but your function returns a different value",
                    analysis.op(timers.back()).timer.milliseconds, analysis.op(timers.back()).at.line),
        {timers.back()});
  };
}

}  // namespace cudalab::rules
