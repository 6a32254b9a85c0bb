#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "framework/trace/trace.hpp"

namespace cudalab::test {

inline Access reading(BufferId buffer, ByteRange bytes) { return {buffer, AccessMode::read, ByteSet(bytes)}; }
inline Access writing(BufferId buffer, ByteRange bytes) { return {buffer, AccessMode::write, ByteSet(bytes)}; }

/// Writes down the Trace of a one-threaded program, call by call. Each call is on a line of its own unless at() says
/// otherwise.
class TraceBuilder {
 public:
  static constexpr TrackId kHost = 0, kDefaultStream = 1;

  TraceBuilder() {
    trace.tracks = {{TrackKind::host_thread}, {TrackKind::legacy_stream}};
    trace.complete = true;
  }

  TraceBuilder& at(int line) {
    next_line_ = line;
    return *this;
  }

  TrackId stream(bool non_blocking = false) {
    const auto number = static_cast<std::uint32_t>(trace.tracks.size() - 1);
    trace.tracks.push_back({TrackKind::created_stream, number, non_blocking, resource(ResourceKind::stream)});
    return trace.tracks.size() - 1;
  }

  ResourceId event() { return resource(ResourceKind::event); }

  BufferId buffer(std::uint64_t size, MemoryKind kind = MemoryKind::device, const std::string& argument = {}) {
    trace.buffers.push_back(
        {.kind = kind, .size = size, .name = argument, .provided = !argument.empty(), .released = true});
    return trace.buffers.size() - 1;
  }

  OpId kernel(TrackId stream, std::vector<Access> accesses) {
    return add({.kind = OpKind::kernel,
                .track = stream,
                .call = "launch",
                .accesses = std::move(accesses),
                .kernel = KernelRecord{"work"}});
  }

  OpId copy(TrackId stream, const Access& from, const Access& to) {
    return add({.kind = OpKind::copy,
                .track = stream,
                .call = "cudaMemcpyAsync",
                .asynchronous = true,
                .accesses = {from, to},
                .bytes = from.bytes.size(),
                .copy = {trace.buffers[from.buffer].kind, trace.buffers[to.buffer].kind}});
  }

  OpId host_code(std::vector<Access> accesses) {
    return add({.kind = OpKind::host_code, .accesses = std::move(accesses)});
  }

  OpId record(ResourceId event, TrackId stream) {
    return records_[event] =
               add({.kind = OpKind::event_record, .track = stream, .call = "cudaEventRecord", .event = event});
  }

  OpId wait(TrackId stream, ResourceId event) {
    Operation op{.kind = OpKind::event_wait, .track = stream, .call = "cudaStreamWaitEvent", .event = event};
    if (records_.contains(event)) op.after.push_back({records_[event], Reason::event});
    return add(std::move(op));
  }

  OpId synchronize(TrackId stream) {
    Operation op{.kind = OpKind::host_wait, .call = "cudaStreamSynchronize", .wait = WaitKind::stream};
    if (last_.contains(stream)) op.after.push_back({last_[stream], Reason::host_wait});
    return add(std::move(op));
  }

  OpId synchronize_device() {
    Operation op{.kind = OpKind::host_wait, .call = "cudaDeviceSynchronize"};
    for (const auto& [track, last] : last_) {
      if (track != kHost) op.after.push_back({last, Reason::host_wait});
    }
    return add(std::move(op));
  }

  /// Adds the dependencies that the operation's track gives it.
  OpId add(Operation op) {
    const OpId id = trace.operations.size();
    op.issued = id;
    op.at = next_line();
    if (last_.contains(kHost)) op.after.push_back({last_[kHost], Reason::host_order});
    if (op.track != kHost) follow_streams(op);
    last_[op.track] = id;
    trace.operations.push_back(std::move(op));
    return id;
  }

  Trace trace;

 private:
  void follow_streams(Operation& op) {
    const auto follow = [&](TrackId track, Reason reason) {
      if (last_.contains(track)) op.after.push_back({last_[track], reason});
    };
    follow(op.track, Reason::stream_order);
    if (const std::optional<ResourceId> stream = trace.tracks[op.track].resource) {
      trace.resources[*stream].used = true;
      if (!trace.tracks[op.track].non_blocking) follow(kDefaultStream, Reason::default_stream);
      return;
    }
    for (TrackId track = kDefaultStream + 1; track < trace.tracks.size(); ++track) {
      if (!trace.tracks[track].non_blocking) follow(track, Reason::default_stream);
    }
  }

  ResourceId resource(ResourceKind kind) {
    trace.resources.push_back({.kind = kind, .made_at = next_line(), .released = true});
    return trace.resources.size() - 1;
  }

  SourceLine next_line() { return {"program.cu", next_line_ > 0 ? std::exchange(next_line_, 0) : ++own_line_}; }

  std::map<TrackId, OpId> last_;
  std::map<ResourceId, OpId> records_;
  int next_line_ = 0, own_line_ = 1000;
};

}  // namespace cudalab::test
