#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "framework/support/text.hpp"
#include "grader/rules/vocabulary.hpp"

namespace cudalab::rules {

Rule streams_used(Settings& settings) {
  const Work work = work_setting(settings, "by", Work::kernels);
  const Bounds bounds(settings);
  return [=](const Evidence& evidence) -> std::optional<Breach> {
    const std::vector<OpId> useful = evidence.useful(work);
    std::set<TrackId> streams;
    for (const OpId id : useful) {
      if (evidence.track_of(id).kind == TrackKind::created_stream) streams.insert(evidence.op(id).track);
    }
    const std::optional<std::string> bound = bounds.broken_by(streams.size(), evidence);
    if (!bound) return std::nullopt;
    const auto created = std::count_if(evidence.trace.tracks.begin(), evidence.trace.tracks.end(),
                                       [](const Track& track) { return track.kind == TrackKind::created_stream; });
    return evidence.breach(fmt::format("{} that reach the output ran on {} of the {} created; {}",
                                       work_names().at(static_cast<std::size_t>(work)), streams.size(),
                                       counted(created, "stream"), *bound),
                           useful);
  };
}

}  // namespace cudalab::rules
