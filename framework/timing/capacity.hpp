#pragma once

#include <map>

namespace cudalab::timing {

struct Period {
  double start = 0, end = 0;
};

/// How much of one resource, from 0 to 1, is taken at each moment. Work that was booked first keeps its place, and
/// later work gets what is left. It is a step function of time. A call looks at only a fixed number of steps and
/// estimates the rest, so that a long run costs no more per operation than a short one.
class Capacity {
 public:
  /// When work would run that needs `share` of the resource for `duration`, and is slower while it gets less.
  Period plan(double earliest, double duration, double share) const;
  /// Takes `share`, or all that is left, throughout the period.
  void book(Period period, double share);

  /// The first period from `earliest` on in which nothing is taken. The last one never ends.
  Period next_gap(double earliest) const;
  /// From when on nothing is taken.
  double end() const;

 private:
  using Steps = std::map<double, double>;

  Steps::iterator step_at(double time);
  Steps::const_iterator step_holding(double time) const;

  Steps taken_{{0, 0}};  ///< From each time until the next. The last is always 0.
};

}  // namespace cudalab::timing
