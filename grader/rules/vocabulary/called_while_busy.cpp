#include <fmt/format.h>

#include "framework/trace/explain.hpp"
#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

Rule called_while_busy(Settings& settings) {
  const std::string function = settings.arguments().at(choice(settings, "function", settings.arguments()));
  const Work work = work_setting(settings, "after_last", Work::downloads);
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    const std::vector<OpId> useful = evidence.useful(work);
    if (useful.empty()) return no_useful(work);
    const OpId last = evidence.last_issued(useful);
    std::optional<Breach> breach = Breach{fmt::format("`{}` is never called", function)};
    for (OpId id = 0; id < evidence.trace.operations.size(); ++id) {
      const Operation& call = evidence.op(id);
      if (call.kind != OpKind::marker || call.call != function) continue;
      if (call.issued < evidence.op(last).issued) {
        breach = evidence.breach(fmt::format("`{}` is called only before {} is issued", function, evidence.named(last)),
                                 {id});
      } else if (evidence.order.before(last, id)) {
        const OrderCause link = explain_order(evidence.trace, evidence.order, {last, id});
        breach = evidence.breach(
            fmt::format("{} is over before `{}` is called, because {}", evidence.named(last), function, link.why),
            {link.culprit, id});
      } else {
        return std::nullopt;
      }
    }
    return breach;
  };
}

}  // namespace cudalab::rules
