#include <fmt/format.h>

#include <algorithm>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule no_host_waits(Settings& settings) {
  const WorkKind from = work_setting(settings, "from_first", kUploads),
                 until = work_setting(settings, "until_last", kDownloads);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    const std::vector<OpId> firsts = analysis.contributing(from), lasts = analysis.contributing(until);
    if (firsts.empty() || lasts.empty()) return none_contributes(firsts.empty() ? from : until);
    const Operation &first = analysis.op(firsts.front()), &last = analysis.op(analysis.last_issued(lasts));
    for (OpId id = 0; id < analysis.trace.operations.size(); ++id) {
      const Operation& wait = analysis.op(id);
      if (wait.kind != OpKind::host_wait || wait.issued < first.issued || wait.issued >= last.issued) continue;
      // A wait is harmless if it waits only for an event, or only for work from before the first operation.
      for (OpId work = firsts.front(); work < id; ++work) {
        if (!analysis.op(work).is_work() || !analysis.forced_order.before(work, id)) continue;
        return analysis.breach(
            fmt::format("{} at line {} makes the host wait for {}, but the host has not issued the last {} yet",
                        wait.call, wait.at.line, analysis.named(work), until.singular),
            {id});
      }
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
