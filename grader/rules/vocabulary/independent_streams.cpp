#include <fmt/format.h>

#include <map>

#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

Rule independent_streams(Settings& settings) {
  const Work work = work_setting(settings, "for", Work::kernels);
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    // If anything of one chain precedes anything of another, its first precedes the other's last.
    std::map<std::pair<TrackId, std::uint32_t>, OpPair> chains;
    for (const OpId id : evidence.useful(work)) {
      chains.try_emplace({evidence.op(id).track, evidence.forced_order.chain_of(id)}, OpPair{id, id})
          .first->second.later = id;
    }
    for (const auto& [waiting, to] : chains) {
      for (const auto& [awaited, from] : chains) {
        if (awaited.first == waiting.first || !evidence.forced_order.before(from.earlier, to.later)) continue;
        return evidence.needless_order(fmt::format("{} cannot run beside {}", describe(evidence.track_of(to.later)),
                                                   describe(evidence.track_of(from.earlier))),
                                       {from.earlier, to.later});
      }
    }
    return std::nullopt;
  };
}

}  // namespace cudalab::rules
