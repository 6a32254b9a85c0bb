#include <fmt/format.h>

#include "framework/support/text.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule work_finished(Settings& /*settings*/) {
  return [](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::optional<OpId> returned = analysis.trace.returned;
    std::vector<OpId> running;
    for (OpId id = 0; returned && id < analysis.trace.operations.size(); ++id) {
      const Operation& op = analysis.op(id);
      if ((op.is_work() || op.kind == OpKind::callback) && !analysis.order.before(id, *returned)) running.push_back(id);
    }
    if (running.empty()) return std::nullopt;
    return analysis.breach(fmt::format("your function returns while {} may still be running, because the host has not "
                                       "waited. The last is {} on {}",
                                       counted(running.size(), "operation"), analysis.named(running.back()),
                                       describe(analysis.track_of(running.back()))),
                           {running.back()});
  };
}

}  // namespace cudalab::rules
