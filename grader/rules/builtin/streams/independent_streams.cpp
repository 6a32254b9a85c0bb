#include <fmt/format.h>

#include <map>

#include "grader/rules/keys.hpp"

namespace cudalab::rules {

Rule independent_streams(Settings& settings) {
  const WorkKind work = work_setting(settings, "for", kKernels);
  return [=](const RunAnalysis& analysis) -> std::optional<Breach> {
    // A chain is totally ordered. So if any operation of chain A happens before any operation of chain B, then the
    // first of A happens before the last of B, and it is enough to compare those two.
    std::map<std::pair<TrackId, std::uint32_t>, OpPair> chains;
    for (const OpId id : analysis.contributing(work)) {
      chains.try_emplace({analysis.op(id).track, analysis.forced_order.chain_of(id)}, OpPair{id, id})
          .first->second.later = id;
    }
    for (const auto& [waiting, to] : chains) {
      for (const auto& [awaited, from] : chains) {
        if (awaited.first == waiting.first || !analysis.forced_order.before(from.earlier, to.later)) continue;
        return analysis.needless_order(
            fmt::format("{} cannot run at the same time as {}", describe(analysis.track_of(to.later)),
                        describe(analysis.track_of(from.earlier))),
            {from.earlier, to.later});
      }
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
