#include <fmt/format.h>

#include "framework/support/text.hpp"
#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

Rule work_finished(Settings& /*settings*/) {
  return [](const Evidence& evidence) -> std::optional<Breach> {
    const std::optional<OpId> returned = evidence.trace.returned;
    std::vector<OpId> running;
    for (OpId id = 0; returned && id < evidence.trace.operations.size(); ++id) {
      const Operation& op = evidence.op(id);
      if ((op.is_work() || op.kind == OpKind::callback) && !evidence.order.before(id, *returned)) running.push_back(id);
    }
    if (running.empty()) return std::nullopt;
    return evidence.breach(fmt::format("the function returns with {} not waited for, the last being {} on {}",
                                       counted(running.size(), "operation"), evidence.named(running.back()),
                                       describe(evidence.track_of(running.back()))),
                           {running.back()});
  };
}

}  // namespace cudalab::rules
