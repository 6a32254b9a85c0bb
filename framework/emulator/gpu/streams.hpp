#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "framework/emulator/calls/handles.hpp"
#include "framework/emulator/gpu/scheduler.hpp"

namespace cudalab::emulator {

struct Stream {
  std::optional<TrackId> track;  ///< A default stream's is made with its first use.
  TrackKind kind = TrackKind::created_stream;
  bool blocking = true;
  std::int32_t priority = 0;
  std::optional<TaskId> tail;

  bool is_legacy() const { return kind == TrackKind::legacy_stream; }
};

/// The streams, and the order that CUDA's rules give between their tasks. Nothing here costs time or edges for streams
/// that have been idle.
class Streams {
 public:
  explicit Streams(Journal& journal) : journal_(journal), created_(journal, ResourceKind::stream) {}

  Handle create(const Origin& origin, bool blocking, std::int32_t priority);
  Stream& at(Handle handle, protocol::ThreadId thread);
  Handles<Stream>& created() { return created_; }
  TrackId track_of(Stream& stream);
  void mark_used(Stream& stream);

  /// What a task given to `stream` now must wait for.
  std::vector<Prerequisite> prerequisites(const Stream& stream) const;
  void append(Stream& stream, TaskId task);

  /// What waiting for the stream, or for the device, waits for. Those that `thread` has already waited for in the same
  /// way are left out; `note_wait` tells of a wait that returns once every task below `next` that it covers is done.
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
