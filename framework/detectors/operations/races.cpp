#include <algorithm>
#include <map>
#include <set>

#include "framework/detectors/operations/analysis.hpp"
#include "framework/detectors/operations/race_report.hpp"

namespace cudalab::detectors {
namespace {

/// Whether `a` is published to `b` through a flag: one side sets it after `a`, and the other reads it before `b`.
bool handed_over(const Analysis& analysis, OpId a, OpId b) {
  const auto carries = [&](const BufferUse& setter, const BufferUse& reader) {
    const Operation& op = analysis.op(setter.op);
    const bool publishes = setter.op != a || !op.kernel || op.kernel->fenced;
    return writes(setter.mode()) && publishes && analysis.order.before_or_same(a, setter.op) &&
           analysis.order.before_or_same(reader.op, b);
  };
  return std::any_of(analysis.conflicts.signals.begin(), analysis.conflicts.signals.end(), [&](const Conflict& signal) {
    return carries(signal.earlier, signal.later) || carries(signal.later, signal.earlier);
  });
}

bool is_reported(const Analysis& analysis, const Conflict& race) {
  const OpId a = race.earlier.op, b = race.later.op;
  // Host threads among themselves are ordinary C++, with more ways to synchronise than we can see.
  if (analysis.op(a).kind == OpKind::host_code && analysis.op(b).kind == OpKind::host_code) return false;
  return !handed_over(analysis, a, b) && !handed_over(analysis, b, a);
}

/// The races between each pair of lines, in the order that the pairs first met.
std::vector<std::vector<Conflict>> by_line_pair(const Analysis& analysis) {
  std::vector<std::vector<Conflict>> groups;
  std::map<std::set<SourceLine>, std::size_t> index;
  for (const Conflict& race : analysis.conflicts.races) {
    if (!is_reported(analysis, race)) continue;
    const auto [entry, is_new] =
        index.try_emplace({line_of(analysis, race.earlier), line_of(analysis, race.later)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(race);
  }
  return groups;
}

/// Whether ordering the sides of `cause` would order those of `effect` too.
bool mends(const Order& order, const Conflict& cause, const Conflict& effect) {
  return order.before_or_same(effect.earlier.op, cause.earlier.op) &&
         order.before_or_same(cause.later.op, effect.later.op);
}

bool same_mistake(const Analysis& analysis, const std::vector<Conflict>& known, const Conflict& race) {
  return race_kind(analysis, known.front()) == race_kind(analysis, race) &&
         std::any_of(known.begin(), known.end(), [&](const Conflict& other) {
           return mends(analysis.order, other, race) || mends(analysis.order, race, other);
         });
}

}  // namespace

std::vector<Finding> check_races(const Analysis& analysis) {
  std::vector<std::vector<Conflict>> mistakes;
  for (const std::vector<Conflict>& group : by_line_pair(analysis)) {
    const auto known = std::find_if(mistakes.begin(), mistakes.end(), [&](const std::vector<Conflict>& mistake) {
      return same_mistake(analysis, mistake, group.front());
    });
    if (known == mistakes.end()) {
      mistakes.push_back(group);
    } else {
      known->insert(known->end(), group.begin(), group.end());
    }
  }
  std::vector<Finding> findings;
  findings.reserve(mistakes.size());
  for (const std::vector<Conflict>& mistake : mistakes) findings.push_back(report_race(analysis, mistake));
  return findings;
}

}  // namespace cudalab::detectors
