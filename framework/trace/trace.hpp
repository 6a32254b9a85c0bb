#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/trace/buffer.hpp"
#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

namespace cudalab {

enum class TrackKind : std::uint8_t { host_thread, legacy_stream, per_thread_stream, created_stream };

/// A host thread or a stream: one sequence of operations in a Trace.
struct Track {
  TrackKind kind = TrackKind::host_thread;
  std::uint32_t number = 0;  ///< Among its kind. The main thread is 0, and created streams count from 1.
  bool non_blocking = false;
  std::optional<ResourceId> resource;  ///< Of a created stream.
};

enum class ResourceKind : std::uint8_t { stream, event, graph, graph_exec, memory_pool };

/// Something other than memory that the program must release.
struct Resource {
  ResourceKind kind = ResourceKind::stream;
  SourceLine made_at;
  bool in_toolkit = false;
  bool released = false;
  bool used = false;  ///< A stream that was given any work, in a capture too, or that began a capture.
};

enum class ClockKind : std::uint8_t { modelled, measured };

/// What one run did. The GPU backend fills in tracks, kinds, names, bytes and times only.
struct Trace {
  ClockKind clock = ClockKind::modelled;
  std::string device;         ///< The profile's name, or the card's.
  std::vector<Track> tracks;  ///< The main thread first.
  std::vector<Buffer> buffers;
  std::vector<Resource> resources;
  /// In the order that they started, so dependencies point backwards. A lab's own set-up leaves none.
  std::vector<Operation> operations;
  std::vector<Finding> findings;
  std::optional<OpId> returned;  ///< The mark, on the main thread, where a lab's function returned.
  double duration_us = 0;        ///< From the call, or the program's start, until it is over and the device idle.
  /// The run ended by returning or by exit(0), with no fault that stopped the device. Otherwise it had no chance to
  /// finish or clean up, and neither is held against it.
  bool complete = false;
};

/// "stream 2", "the default stream", "the host".
std::string describe(const Track& track);

/// "the kernel `add`", "the upload", "host code".
std::string describe(const Operation& operation);

/// The form in which a Trace passes between our processes and rests in the cache: not a stored format.
std::string encode(const Trace& trace);
/// Throws std::exception for bytes that are no whole, consistent Trace.
Trace decode_trace(std::string_view bytes);

}  // namespace cudalab
