#pragma once

#include <list>
#include <map>
#include <optional>
#include <string_view>

#include "framework/emulator/gpu/streams.hpp"
#include "framework/emulator/graphs/graphs.hpp"

namespace cudalab::emulator {

/// Where in a capture an event was recorded.
struct CapturedPoint {
  std::uint64_t capture = 0;
  Edges after;
};

struct Event {
  bool timed = true;
  std::optional<TaskId> record;
  std::optional<CapturedPoint> captured;  ///< In place of `record`.
};

/// Streams whose work goes into a graph, and what CUDA forbids meanwhile. A forbidden call fails, and invalidates the
/// captures that it disturbs.
class Captures {
 public:
  Captures(Streams& streams, Graphs& graphs) : streams_(streams), graphs_(graphs) {}

  void begin(Stream& stream, const HostThread& thread, const protocol::BeginCapture& request, const Origin& origin);
  /// Returns the graph.
  Handle end(Stream& stream, const HostThread& thread, const Origin& origin);
  bool capturing(const Stream& stream) const { return members_.contains(&stream); }
  /// The nodes that a capturing stream's next one will come after.
  Edges& frontier(const Stream& stream) { return members_.at(&stream).frontier; }
  protocol::CaptureDescription describe(const Stream& stream) const;
  /// Whether using `stream` would disturb a capture: see forbid_implicit.
  bool implicitly_involved(const Stream& stream) const;
  void invalidate(const Stream& stream);
  void forget(const Stream& stream, const SourceLine& at);
  void clear();

  /// Each is for a capturing stream, but `wait` also for a stream that a captured event draws in.
  void add(Stream& stream, NodeWork content);
  void record(const Stream& stream, Event& event);
  void wait(Stream& stream, const Event& event);

  /// For a call that waits for or asks about the stream, the event, or every stream.
  void forbid_wait(const Stream& stream);
  void forbid_wait(const Event& event);
  void forbid_device_wait();
  /// For any use of a stream: the legacy stream would have to wait for blocking streams that capture.
  void forbid_implicit(const Stream& stream);
  /// For calls such as cudaMalloc, which a graph could not replay.
  void forbid_unsafe(const HostThread& thread);

 private:
  struct Capture {
    std::uint64_t id = 0;
    Handle graph = 0;
    bool owns_graph = true;
    const Stream* origin = nullptr;
    protocol::ThreadId thread = 0;
    std::uint64_t mode = 0;
    SourceLine began_at;
    bool invalidated = false;
  };

  struct Member {
    Capture* capture = nullptr;
    Edges frontier;
  };

  Capture* active(std::uint64_t id);
  Member& valid_member(const Stream& stream);
  std::optional<Handle> unjoined_node(const Capture& capture);
  void close(const Capture& capture);
  template <class Disturbed>
  void forbid(cudaError_t status, std::string_view reason, Disturbed disturbed);

  Streams& streams_;
  Graphs& graphs_;
  std::list<Capture> captures_;
  std::map<const Stream*, Member> members_;
  std::uint64_t begun_ = 0;
};

}  // namespace cudalab::emulator
