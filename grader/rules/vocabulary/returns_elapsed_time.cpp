#include <fmt/format.h>

#include "grader/rules/vocabulary.hpp"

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

/// The first useful operation that `timer` should not, or does not, hold between its events.
std::optional<Breach> misbracketed(const Evidence& evidence, const TimerRecord& timer, Work from, Work until) {
  for (const OpId id : evidence.useful(from)) {
    if (evidence.order.before(timer.start, id)) continue;
    return evidence.breach(fmt::format("the start event (line {}, on {}) does not happen before {} on {}",
                                       evidence.op(timer.start).at.line, describe(evidence.track_of(timer.start)),
                                       evidence.named(id), describe(evidence.track_of(id))),
                           {timer.start, id});
  }
  for (const OpId id : evidence.useful(until)) {
    if (evidence.order.before(id, timer.stop)) continue;
    return evidence.breach(
        fmt::format("the stop event (line {}, on {}) does not wait for {} on {}", evidence.op(timer.stop).at.line,
                    describe(evidence.track_of(timer.stop)), evidence.named(id), describe(evidence.track_of(id))),
        {timer.stop, id});
  }
  return std::nullopt;
}

std::optional<Breach> wrongly_included(const Evidence& evidence, const TimerRecord& timer, Work excluded) {
  for (const OpId id : evidence.useful(excluded)) {
    if (evidence.order.before(id, timer.start) || evidence.order.before(timer.stop, id)) continue;
    return evidence.breach(
        fmt::format("{} can fall between the two events, so its time is counted too", evidence.named(id)),
        {id, timer.start, timer.stop});
  }
  return std::nullopt;
}

}  // namespace

Rule returns_elapsed_time(Settings& settings) {
  const Work from = work_setting(settings, "before_all", Work::uploads),
             until = work_setting(settings, "after_all", Work::downloads);
  std::optional<Work> excluded;
  if (!settings.words("without", work_names()).empty()) excluded = work_setting(settings, "without");
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    std::optional<Breach> breach;
    std::vector<OpId> timers;
    for (OpId id = 0; id < evidence.trace.operations.size(); ++id) {
      const Operation& op = evidence.op(id);
      if (op.kind != OpKind::elapsed_time) continue;
      timers.push_back(id);
      if (!is_result(evidence.run.outcome.returned, op.timer.milliseconds)) continue;
      breach = misbracketed(evidence, op.timer, from, until);
      if (!breach && excluded) breach = wrongly_included(evidence, op.timer, *excluded);
      if (!breach) return std::nullopt;
    }
    if (breach) return breach;
    if (timers.empty()) return Breach{"the result is not from cudaEventElapsedTime, which no call completed"};
    return evidence.breach(
        fmt::format("the result is not the {} ms that cudaEventElapsedTime gave at line {}",
                    evidence.op(timers.back()).timer.milliseconds, evidence.op(timers.back()).at.line),
        {timers.back()});
  };
}

}  // namespace cudalab::rules
