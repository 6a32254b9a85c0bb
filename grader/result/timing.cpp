#include "grader/result/timing.hpp"

#include <algorithm>

namespace cudalab {
namespace {

/// The time during which at least one operation of this kind was running.
double busy_ms(const Trace& trace, OpKind kind) {
  std::vector<std::pair<double, double>> spans;
  for (const Operation& operation : trace.operations) {
    if (operation.kind == kind) spans.emplace_back(operation.start_us, operation.end_us);
  }
  std::sort(spans.begin(), spans.end());
  double total = 0, reached = 0;
  for (const auto& [start, end] : spans) {
    total += std::max(0.0, end - std::max(start, reached));
    reached = std::max(reached, end);
  }
  return total / 1e3;
}

}  // namespace

Timing timing_of(const std::shared_ptr<const Trace>& trace) {
  return {.clock = trace->clock,
          .device = trace->device,
          .student_ms = trace->duration_us / 1e3,
          .copies_ms = busy_ms(*trace, OpKind::copy),
          .kernels_ms = busy_ms(*trace, OpKind::kernel),
          .student_trace = trace};
}

std::vector<Timing> timings_of(const ProgramResult& result) {
  std::vector<Timing> timings;
  timings.reserve(result.traces.size());
  for (const auto& trace : result.traces) {
    timings.push_back(timing_of(trace));
    if (trace->clock == ClockKind::measured) timings.back().notes = result.notes;
  }
  return timings;
}

}  // namespace cudalab
