#include <fmt/format.h>

#include "framework/trace/explain.hpp"
#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule called_while_busy(Settings& settings) {
  const std::string function = word_setting(settings, "function", settings.arguments());
  const WorkKind work = work_setting(settings, "after_last", kDownloads);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> contributing = analysis.contributing(work);
    if (contributing.empty()) return none_contributes(work);
    const OpId last = analysis.last_issued(contributing);
    std::optional<Breach> breach = Breach{fmt::format("your code never calls `{}`", function)};
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      const Operation& call = analysis.op(id);
      if (call.kind != OpKind::marker || call.call != function) continue;
      if (call.issued < analysis.op(last).issued) {
        breach = analysis.breach(
            fmt::format("`{}` is called too early: {} has not been issued yet", function, analysis.named(last)), {id});
      } else if (analysis.order.before(last, id)) {
        const OrderCause cause = explain_order(analysis.trace, analysis.order, {last, id});
        breach = analysis.breach(fmt::format("`{}` is called too late: {} has already finished, because {}", function,
                                             analysis.named(last), cause.why),
                                 {cause.culprit, id});
      } else {
        return std::nullopt;
      }
    }
    return breach;
  };
}

}  // namespace cudalab::rules
