#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <stdexcept>

#include "framework/trace/trace.hpp"

namespace cudalab {

template <class Archive>
void serialize(Archive& archive, SourceLine& at) {
  archive(at.file, at.line);
}

template <class Archive>
void serialize(Archive& archive, FindingLocation& location) {
  archive(location.at, location.note);
}

template <class Archive>
void serialize(Archive& archive, Finding& finding) {
  archive(finding.kind, finding.message, finding.locations, finding.notes, finding.help, finding.operations,
          finding.severity);
}

template <class Archive>
void serialize(Archive& archive, Buffer& buffer) {
  archive(buffer.kind, buffer.address, buffer.size, buffer.name, buffer.made_at, buffer.provided, buffer.pooled,
          buffer.in_toolkit, buffer.released, buffer.released_at, buffer.allocated_by);
}

template <class Archive>
void serialize(Archive& archive, Dependency& dependency) {
  archive(dependency.on, dependency.reason);
}

template <class Archive>
void serialize(Archive& archive, Access& access) {
  std::uint64_t size = access.values.size();
  archive(access.buffer, access.mode, access.bytes, access.at, access.scope, access.only_decides, size);
  access.values.resize(size);
  archive(cereal::binary_data(access.values.data(), size));  // A vector of std::byte would go one byte at a time.
}

template <class Archive>
void serialize(Archive& archive, Dim3& size) {
  archive(size.x, size.y, size.z);
}

template <class Archive>
void serialize(Archive& archive, LineCounters& line) {
  archive(line.at, line.buffer, line.counters);
}

template <class Archive>
void serialize(Archive& archive, KernelRecord& kernel) {
  archive(kernel.name, kernel.grid, kernel.block, kernel.shared_bytes, kernel.fenced, kernel.totals, kernel.lines,
          kernel.longest_warp, kernel.longest_wait, kernel.busiest_address, kernel.global_bytes,
          kernel.busiest_thread_bytes, kernel.busiest_block_bytes, kernel.repeated_store_bytes);
}

template <class Archive>
void serialize(Archive& archive, Operation& op) {
  archive(op.kind, op.track, op.issuer, op.issued, op.call, op.at, op.in_toolkit, op.asynchronous, op.after,
          op.accesses, op.issued_us, op.start_us, op.end_us, op.bytes, op.copy.from, op.copy.to, op.copy.stated,
          op.wait, op.timer.start, op.timer.stop, op.timer.milliseconds, op.kernel, op.event, op.buffer, op.graph,
          op.memset_value);
}

template <class Archive>
void serialize(Archive& archive, Track& track) {
  archive(track.kind, track.number, track.non_blocking, track.resource);
}

template <class Archive>
void serialize(Archive& archive, Resource& resource) {
  archive(resource.kind, resource.made_at, resource.in_toolkit, resource.released, resource.used);
}

template <class Archive>
void serialize(Archive& archive, Trace& trace) {
  archive(trace.clock, trace.device, trace.tracks, trace.buffers, trace.resources, trace.operations, trace.findings,
          trace.returned, trace.duration_us, trace.complete);
}

namespace {

/// Reads from memory that it does not copy.
struct ViewBuffer : std::streambuf {
  explicit ViewBuffer(std::string_view bytes) {
    char* const begin = const_cast<char*>(bytes.data());
    setg(begin, begin, begin + bytes.size());
  }
};

void require_below(std::optional<std::uint32_t> index, std::size_t count) {
  if (index && *index >= count) throw std::runtime_error("the trace refers to something that it does not hold");
}

void require_consistent(const Trace& trace) {
  const std::size_t operations = trace.operations.size();
  for (OpId id = 0; id < operations; ++id) {
    const Operation& op = trace.operations[id];
    require_below(std::max(op.track, op.issuer), trace.tracks.size());
    require_below(std::max(op.timer.start, op.timer.stop), operations);
    require_below(op.buffer, trace.buffers.size());
    require_below(op.event, trace.resources.size());
    for (const Dependency& dependency : op.after) require_below(dependency.on, id);
    for (const Access& access : op.accesses) require_below(access.buffer, trace.buffers.size());
  }
  for (const Buffer& buffer : trace.buffers) {
    require_below(buffer.allocated_by, operations);
  }
  for (const Finding& finding : trace.findings) {
    for (const OpId id : finding.operations) require_below(id, operations);
  }
  require_below(trace.returned, operations);
}

}  // namespace

std::string encode(const Trace& trace) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(trace);
  return std::move(stream).str();
}

Trace decode_trace(std::string_view bytes) {
  ViewBuffer buffer(bytes);
  std::istream stream(&buffer);
  Trace trace;
  cereal::BinaryInputArchive{stream}(trace);
  require_consistent(trace);
  return trace;
}

}  // namespace cudalab
