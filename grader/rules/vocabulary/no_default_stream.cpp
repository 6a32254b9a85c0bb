#include <fmt/format.h>

#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

Rule no_default_stream(Settings& settings) {
  const Work work = work_setting(settings, "for", Work::kernels);
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    const std::vector<OpId> useful = evidence.useful(work);
    std::vector<OpId> strays;
    for (const OpId id : useful) {
      if (evidence.track_of(id).kind != TrackKind::created_stream) strays.push_back(id);
    }
    if (strays.empty()) return std::nullopt;
    const Operation& first = evidence.op(strays.front());
    return evidence.breach(
        fmt::format("{} ran on {}: {} at line {} is not given a stream of your own",
                    share_of(strays.size(), useful.size(), work), describe(evidence.track_of(strays.front())),
                    first.kernel ? "the launch" : first.call, first.at.line),
        strays);
  };
}

}  // namespace cudalab::rules
