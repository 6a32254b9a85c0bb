#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "framework/emulator/gpu/scheduler.hpp"
#include "framework/emulator/process/handles.hpp"

namespace cudalab::emulator {

struct Stream {
  std::optional<TrackId> track;  ///< A default stream's is made with its first use.
  TrackKind kind = TrackKind::created_stream;
  bool blocking = true;
  std::int32_t priority = 0;
  std::optional<TaskId> tail;

  bool is_legacy() const { return kind == TrackKind::legacy_stream; }
};

/// Where in a capture an event was recorded.
struct CapturedPoint {
  std::uint64_t capture = 0;
  std::map<Handle, Reason> after;  ///< The graph's nodes that the event follows.
};

struct Event {
  bool timed = true;
  std::optional<TaskId> record;
  std::optional<CapturedPoint> captured;  ///< In place of `record`.
};

/// One GPU's streams, and the order that CUDA's rules give between their tasks.
///
/// A task waits for its stream's tail, which is the stream's previous task. A task of the legacy stream also waits for
/// the tails of all blocking streams, and a task of a blocking stream for the legacy stream's tail. Only edges that are
/// not implied by earlier ones are made, so idle streams cost nothing.
class Streams {
 public:
  explicit Streams(Journal& journal) : journal_(journal), created_(journal, ResourceKind::stream) {}

  Handle create(const CallSite& site, const Stream& stream);
  Stream& at(Handle handle, protocol::ThreadId thread);
  Handles<Stream>& created() { return created_; }
  TrackId track_of(Stream& stream);
  void mark_used(Stream& stream);

  /// What a task given to `stream` now must wait for.
  std::vector<Prerequisite> prerequisites(const Stream& stream) const;
  void append(Stream& stream, TaskId task);

  /// The tasks that a wait for the stream, or with a null stream for the device, must wait for. Those that `thread` has
  /// already waited for in the same way are left out. `note_wait` records such a wait, which covers tasks below `next`.
  std::vector<TaskId> tails(const Stream* stream, protocol::ThreadId thread) const;
  void note_wait(const Stream* stream, protocol::ThreadId thread, TaskId next);

 private:
  struct Waited {
    TaskId device = 0, legacy = 0;
  };

  Journal& journal_;
  Handles<Stream> created_;
  Stream legacy_{.kind = TrackKind::legacy_stream};
  std::map<protocol::ThreadId, Stream> per_thread_;
  std::set<TaskId> tails_;           ///< Of every stream, destroyed ones too.
  std::set<TaskId> blocking_tails_;  ///< Of the blocking streams, given since the legacy stream's tail.
  std::map<protocol::ThreadId, Waited> waited_;
};

}  // namespace cudalab::emulator
