#include "framework/timing/capacity.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

namespace cudalab::timing {
namespace {

constexpr int kStepsSearched = 128;
constexpr std::size_t kStepsKept = 1 << 16;
constexpr double kNoRoom = 1e-9;

}  // namespace

Capacity::Steps::const_iterator Capacity::step_holding(double time) const {
  const auto after = taken_.upper_bound(time);
  return after == taken_.begin() ? after : std::prev(after);
}

Capacity::Steps::iterator Capacity::step_at(double time) {
  const double taken = time < taken_.begin()->first ? 0 : step_holding(time)->second;
  return taken_.emplace(time, taken).first;
}

double Capacity::end() const { return taken_.rbegin()->first; }

Period Capacity::plan(double earliest, double duration, double share) const {
  double now = std::max(earliest, taken_.begin()->first), start = now, left = duration;
  double worked = 0;
  auto step = step_holding(now);
  for (int searched = 0; std::next(step) != taken_.end(); ++step) {
    if (++searched > kStepsSearched) {
      // The rest goes at the average speed so far, or at worst after everything else.
      const double after_all = end() + left;
      if (worked == 0) return {end(), after_all};
      return {start, std::min(now + left * (now - start) / worked, after_all)};
    }
    const double until = std::next(step)->first;
    const double speed = 1 - step->second > kNoRoom ? std::min(1.0, (1 - step->second) / share) : 0;
    if (speed > 0 && speed * (until - now) >= left) return {start, now + left / speed};
    worked += speed * (until - now);
    left = duration - worked;
    now = until;
    if (worked == 0) start = now;
  }
  return {start, now + left};
}

void Capacity::book(Period period, double share) {
  if (period.end <= period.start) return;
  const auto last = step_at(period.end);
  auto step = step_at(period.start);
  for (int changed = 0; step != last && changed <= kStepsSearched; ++changed) {
    step->second = std::min(1.0, step->second + share);
    const bool repeats = step != taken_.begin() && std::prev(step)->second == step->second;
    step = repeats ? taken_.erase(step) : std::next(step);
  }
  if (std::prev(last)->second == last->second) taken_.erase(last);
  while (taken_.size() > kStepsKept) taken_.erase(taken_.begin());
}

Period Capacity::next_gap(double earliest) const {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  auto step = step_holding(earliest);
  for (int searched = 0; searched < kStepsSearched && std::next(step) != taken_.end(); ++searched, ++step) {
    if (step->second == 0) return {std::max(earliest, step->first), std::next(step)->first};
  }
  return {std::max(earliest, end()), kNever};
}

}  // namespace cudalab::timing
