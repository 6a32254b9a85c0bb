#include "framework/detectors/operations/race_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/trace/explain.hpp"

namespace cudalab::detectors {
namespace {

/// Words for one race.
class RaceWording {
 public:
  RaceWording(const Analysis& analysis, const Conflict& race)
      : analysis_(analysis),
        race_(race),
        first_(analysis.op(race.earlier.op)),
        second_(analysis.op(race.later.op)),
        buffer_(analysis.trace.buffers[race.buffer]) {}

  std::string message() const {
    const std::string first = describe(first_), second = describe(second_), buffer = short_name(buffer_);
    if (second_.kind == OpKind::release) {
      return fmt::format("{} can free {} while {} still uses it", second, buffer, first);
    }
    if (first_.kind == OpKind::release)
      return fmt::format("{} can use {} after {} has freed it", second, buffer, first);
    if (first_.kind == OpKind::allocate) {
      return fmt::format("{} can use {} before {} has allocated it", second, buffer, first);
    }
    if (!writes(race_.later.mode())) {
      return fmt::format("{} can read {} before {} has written it", second, buffer, first);
    }
    return fmt::format("{} can overwrite {} while {} still {} it", second, buffer, first,
                       writes(race_.earlier.mode()) ? "writes" : "reads");
  }

  FindingLocation side(const BufferUse& touch) const {
    const Operation& op = analysis_.op(touch.op);
    const std::string place = fmt::format("on {}", describe(analysis_.track_of(touch.op)));
    if (touch.access == nullptr) {
      return {op.at, fmt::format("{} it {}", op.kind == OpKind::release ? "frees" : "allocates", place)};
    }
    const ByteRange bytes = common_bytes(analysis_.trace, race_).bounds();
    return {line_of(analysis_, touch),
            fmt::format("{} bytes {}..{} {}", verb(touch.mode()), bytes.begin, bytes.end - 1, place)};
  }

  std::string why_unordered() const {
    const std::string first = describe(first_), stream = describe(first_track());
    if (first_.kind == OpKind::host_code) {
      return fmt::format("nothing makes {} wait for {}", describe(second_), stream);
    }
    if (second_.kind == OpKind::host_code) return why_the_host_goes_on();
    if (first_.graph && first_.graph == second_.graph) return "the graph has no path from one node to the other";
    if (const std::optional<std::string> slip = misplaced_event()) return *slip;
    if (first_track().kind == TrackKind::legacy_stream && second_track().non_blocking) {
      return fmt::format("{} can return before {} is done, and {} is non-blocking, so it does not wait for {}",
                         first_.kernel ? "the launch" : first_.call, first, describe(second_track()), stream);
    }
    if (second_track().kind == TrackKind::legacy_stream && first_track().non_blocking) {
      return fmt::format("{} is non-blocking, so the default stream does not wait for it", stream);
    }
    return fmt::format("{} never waits for {} on {}, so the two may run in either order, or at once",
                       describe(second_track()), first, stream);
  }

  std::string help() const {
    const std::string first = describe(first_);
    if (first_.kind == OpKind::host_code) return "join that thread, or take a lock that it has released, first";
    if (second_.kind == OpKind::host_code) {
      return fmt::format(
          "wait for {} first: cudaStreamSynchronize on {}, or cudaEventSynchronize on an event recorded after it",
          first, describe(first_track()));
    }
    if (second_.kind == OpKind::release) {
      return fmt::format(
          "free it on the stream that uses it last, or make the free wait for an event recorded after {}", first);
    }
    if (first_.graph && first_.graph == second_.graph) {
      if (first_.track == second_.track) return fmt::format("add an edge from {} to {}", first, describe(second_));
      return fmt::format("add that dependency; in a capture, record the event after {}, and wait for it on {}", first,
                         describe(second_track()));
    }
    return fmt::format("record an event on {} after {}, and make {} wait for it (cudaStreamWaitEvent) before {}{}",
                       describe(first_track()), first, describe(second_track()), describe(second_),
                       writes(race_.earlier.mode()) ? "; or put both on one stream" : " reuses the buffer");
  }

 private:
  static std::string_view verb(AccessMode mode) {
    if (mode == AccessMode::atomic_write) return "atomically updates";
    return writes(mode) ? "writes" : "reads";
  }

  const Track& first_track() const { return analysis_.track_of(race_.earlier.op); }
  const Track& second_track() const { return analysis_.track_of(race_.later.op); }

  std::string why_the_host_goes_on() const {
    const std::string early =
        fmt::format("{} returns before {} is done", first_.kernel ? "the launch" : first_.call, describe(first_));
    if (const OpId next = race_.later.op + 1; next < analysis_.size()) {
      const Operation& op = analysis_.op(next);
      if (op.kind == OpKind::host_wait && op.track == second_.track && op.call.ends_with("Synchronize") &&
          analysis_.order.before(race_.earlier.op, next)) {
        return fmt::format("{}, and {} at line {} waits for it too late", early, op.call, op.at.line);
      }
    }
    for (OpId id = race_.later.op; id > race_.earlier.op; --id) {
      const Operation& op = analysis_.op(id);
      if (op.call.ends_with("Query") && op.track == second_.track) {
        return fmt::format("{}, and {} at line {} only asks, and does not wait", early, op.call, op.at.line);
      }
      if (op.kind == OpKind::host_wait && op.track == second_.track && op.issued > first_.issued) {
        return fmt::format("{}, and {} at line {} waits only for other work", early, op.call, op.at.line);
      }
    }
    return early + ", and the host has not waited for it since";
  }

  /// Looks at the last event that the second side's stream waited for.
  std::optional<std::string> misplaced_event() const {
    for (OpId id = race_.later.op; id-- > 0;) {
      const Operation& wait = analysis_.op(id);
      if (wait.track != second_.track) continue;
      if (wait.at == second_.at) break;  // Waits before this belong to an earlier turn of the loop.
      if (wait.kind != OpKind::event_wait) continue;
      const std::optional<OpId> record = awaited_record(wait);
      if (!record) {
        return fmt::format("the wait at line {} does nothing, as its event has not been recorded yet", wait.at.line);
      }
      const Operation& recorded = analysis_.op(*record);
      if (recorded.track == first_.track) {
        return fmt::format("the wait at line {} is for an event recorded at line {}, before {} was issued",
                           wait.at.line, recorded.at.line, describe(first_));
      }
      return fmt::format("the wait at line {} is for an event recorded on {} (line {}), which does not follow {}",
                         wait.at.line, describe(analysis_.track_of(*record)), recorded.at.line, describe(first_));
    }
    return std::nullopt;
  }

  const Analysis& analysis_;
  const Conflict& race_;
  const Operation& first_;
  const Operation& second_;
  const Buffer& buffer_;
};

}  // namespace

FindingKind race_kind(const Analysis& analysis, const Conflict& race) {
  const Operation &a = analysis.op(race.earlier.op), &b = analysis.op(race.later.op);
  if (a.kind == OpKind::release || b.kind == OpKind::release) return FindingKind::use_after_free;
  return a.runs_on_host() || b.runs_on_host() ? FindingKind::host_race : FindingKind::stream_race;
}

const SourceLine& line_of(const Analysis& analysis, const BufferUse& touch) {
  const Operation& op = analysis.op(touch.op);
  return op.runs_on_host() && touch.access != nullptr && touch.access->at.known() ? touch.access->at : op.at;
}

Finding report_race(const Analysis& analysis, std::span<const Conflict> races) {
  const Conflict& first = races.front();
  const RaceWording words(analysis, first);
  Finding finding{race_kind(analysis, first),
                  words.message(),
                  {words.side(first.later), words.side(first.earlier)},
                  {words.why_unordered(), "they meet in " + describe(analysis.trace.buffers[first.buffer])},
                  words.help(),
                  {first.earlier.op, first.later.op}};
  for (const BufferUse& touch : {first.later, first.earlier}) {
    const Operation& op = analysis.op(touch.op);
    if (op.kernel && touch.access != nullptr) add_new_location(finding, {touch.access->at, "the kernel's access"});
    if (op.kind == OpKind::callback) add_new_location(finding, {op.at, "the callback is queued here"});
  }
  for (const Conflict& race : races) {
    for (const BufferUse& touch : {race.later, race.earlier}) {
      add_new_location(
          finding, {line_of(analysis, touch),
                    fmt::format("races on {} for the same reason", short_name(analysis.trace.buffers[race.buffer]))});
    }
  }
  return finding;
}

}  // namespace cudalab::detectors
