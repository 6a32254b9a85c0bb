#pragma once

#include <list>
#include <map>
#include <optional>

#include "framework/emulator/gpu/streams.hpp"
#include "framework/emulator/graphs/graphs.hpp"

namespace cudalab::emulator {

/// Streams whose work goes into a graph, and what CUDA forbids meanwhile. A forbidden call fails, and invalidates the
/// captures that it disturbs.
class Captures {
 public:
  Captures(Streams& streams, Graphs& graphs) : streams_(streams), graphs_(graphs) {}

  void begin(Stream& stream, const HostThread& thread, const protocol::BeginCapture& request, const CallSite& site);
  /// The stream must be capturing. Returns the graph.
  Handle end(Stream& stream, const HostThread& thread, const CallSite& site);
  bool capturing(const Stream& stream) const { return members_.contains(&stream); }
  /// The nodes that a capturing stream's next one will come after.
  Edges& frontier(const Stream& stream) { return members_.at(&stream).frontier; }
  protocol::CaptureDescription describe(const Stream& stream) const;
  /// Whether using `stream` would disturb a capture: see forbid_implicit.
  bool implicitly_involved(const Stream& stream) const;
  void invalidate(const Stream& stream);
  void forget(const Stream& stream, const SourceLine& at);
  /// Ends those that began on this GPU.
  void clear(GpuId gpu);

  /// Each is for a capturing stream. `wait` is also for a stream that joins a capture by waiting for a captured event.
  /// `add` returns the new node.
  Handle add(Stream& stream, NodeWork content);
  void record(const Stream& stream, Event& event);
  void wait(Stream& stream, const Event& event);

  /// For a call that waits for or asks about the stream, the event, or every stream of a GPU.
  void forbid_wait(const Stream& stream);
  void forbid_wait(const Event& event);
  void forbid_device_wait(GpuId gpu);
  /// For any use of a stream: the legacy stream would have to wait for blocking streams that capture.
  void forbid_implicit(const Stream& stream);
  /// For calls such as cudaMalloc, which a graph could not replay.
  void forbid_unsafe(const HostThread& thread);

 private:
  struct Capture {
    std::uint64_t id = 0;
    Handle graph = 0;
    bool owns_graph = true;
    const Stream* origin_stream = nullptr;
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
  /// Invalidates each capture that the call has `disturbed`, and fails the call if there is one.
  template <const detectors::CallProblem& Problem, class Disturbed>
  void forbid(cudaError_t status, Disturbed disturbed);

  Streams& streams_;
  Graphs& graphs_;
  std::list<Capture> captures_;
  std::map<const Stream*, Member> members_;
  std::uint64_t begun_ = 0;
};

}  // namespace cudalab::emulator
