#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "framework/detectors/operations/analysis.hpp"

namespace cudalab::detectors {
namespace {

class TimerCheck {
 public:
  explicit TimerCheck(const Analysis& analysis) : analysis_(analysis), timed_(analysis.size()) {
    for (OpId id = 0; id < analysis.size(); ++id) {
      const Operation& op = analysis.op(id);
      // A blocking copy or a memset is left out: it may end just after its call returns, but that changes no timing.
      if (op.kernel || (op.is_work() && (op.asynchronous || op.graph))) work_.push_back(id);
      if (op.kind == OpKind::elapsed_time && !op.in_toolkit) event_timers_.insert({op.timer.start, op.timer.stop});
      if (op.kind == OpKind::clock_read && !op.in_toolkit) clock_reads_[op.track].push_back(id);
    }
    for (const OpPair timer : event_timers_) {
      for (const OpId id : bracketed(timer)) timed_[id] = timed_[id] || analysis.order.before(id, timer.later);
    }
  }

  std::vector<Finding> run() && {
    for (const OpPair timer : event_timers_) check_event_timer(timer);
    for (const auto& [thread, reads] : clock_reads_) {
      for (std::size_t i = 1; i < reads.size(); ++i) check_host_timer(reads[i - 1], std::span(reads).subspan(i));
    }
    check_early_readings();
    return std::move(findings_);
  }

 private:
  std::span<const OpId> bracketed(OpPair timer) const {
    const auto first = std::upper_bound(work_.begin(), work_.end(), timer.earlier);
    return {first, std::lower_bound(first, work_.end(), timer.later)};
  }

  /// Work between the timer's start and stop that is still running at `stop`, and that no event timer measures
  /// properly.
  std::optional<OpId> missed(OpPair timer, OpId stop) const {
    for (const OpId id : bracketed(timer)) {
      const bool same_thread = analysis_.op(id).issuer == analysis_.op(timer.later).issuer;
      if (same_thread && !timed_[id] && !analysis_.order.before(id, stop)) return id;
    }
    return std::nullopt;
  }

  void check_event_timer(OpPair timer) {
    const std::optional<OpId> work = missed(timer, timer.later);
    if (!work) return;
    report(timer.later, *work,
           fmt::format("the stop event is on {}, which does not wait for {}", describe(analysis_.track_of(timer.later)),
                       describe(analysis_.track_of(*work))),
           "record both events on the stream that does the work; with several streams, first make the stop event's "
           "stream wait for an event on each");
  }

  /// `reads` are the thread's clock reads after `start`.
  void check_host_timer(OpId start, std::span<const OpId> reads) {
    const OpPair timer{start, reads.front()};
    const std::optional<OpId> work = missed(timer, timer.later);
    if (!work || is_polling(timer.later)) return;
    // A later read, after a wait and before any new work, shows that this one was to time the launch alone.
    OpId next_work = timer.later;
    while (next_work < analysis_.size() && !analysis_.op(next_work).is_work()) ++next_work;
    const auto later = std::lower_bound(reads.begin(), reads.end(), next_work);
    if (later != reads.begin() && !missed(timer, *std::prev(later))) return;
    report(timer.later, *work, "launches and asynchronous copies return at once, so this measures only the calls",
           host_timer_help(timer.later, *work));
  }

  std::string host_timer_help(OpId stop, OpId work) const {
    if (const OpId next = stop + 1; next < analysis_.size()) {
      const Operation& wait = analysis_.op(next);
      if (wait.call.ends_with("Synchronize") && analysis_.order.before(work, next)) {
        return fmt::format("move {} from line {} to before this line", wait.call, wait.at.line);
      }
    }
    return "call cudaDeviceSynchronize() just before you read the clock here";
  }

  /// cudaEventElapsedTime gives no time until both events are done. A program that does not ask again has no time.
  void check_early_readings() {
    std::map<SourceLine, OpId> unanswered;
    for (OpId id = 0; id < analysis_.size(); ++id) {
      const Operation& op = analysis_.op(id);
      if (op.kind == OpKind::not_ready && op.call == "cudaEventElapsedTime") unanswered.try_emplace(op.at, id);
      if (op.kind == OpKind::elapsed_time) unanswered.erase(op.at);
    }
    for (const auto& [at, id] : unanswered) {
      findings_.push_back({.kind = FindingKind::unsynchronized_timing,
                           .message = "the timer is read before the host has waited for its events",
                           .locations = {{at, "returns cudaErrorNotReady, and gives no time"}},
                           .help = "just before this line, call cudaEventSynchronize on the stop event (and on the "
                                   "start event, if it is on another stream)",
                           .operations = {id}});
    }
  }

  /// A clock read beside a query is a deadline, not a timer.
  bool is_polling(OpId read) const {
    const auto is_query = [&](OpId id) { return id < analysis_.size() && analysis_.op(id).kind == OpKind::not_ready; };
    return is_query(read - 1) || is_query(read + 1);
  }

  void report(OpId stop, OpId work, std::string note, std::string help) {
    const Operation& missed_op = analysis_.op(work);
    if (!reported_.insert(analysis_.op(stop).at).second) return;
    findings_.push_back({.kind = FindingKind::unsynchronized_timing,
                         .message = fmt::format("the timer can stop before {} has finished", describe(missed_op)),
                         .locations = {{analysis_.op(stop).at, "the timer stops here"},
                                       {missed_op.at, "may still be running on " + describe(analysis_.track_of(work))}},
                         .notes = {std::move(note)},
                         .help = std::move(help),
                         .operations = {work, stop}});
  }

  const Analysis& analysis_;
  std::vector<OpId> work_;
  std::vector<bool> timed_;
  std::set<OpPair> event_timers_;
  std::map<TrackId, std::vector<OpId>> clock_reads_;
  std::set<SourceLine> reported_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_timers(const Analysis& analysis) { return TimerCheck(analysis).run(); }

}  // namespace cudalab::detectors
