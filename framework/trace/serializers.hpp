#pragma once

#include "framework/trace/buffer.hpp"
#include "framework/trace/finding.hpp"
#include "framework/trace/operation.hpp"

/// How cereal writes the parts of a Trace that are also sent on their own.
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
void serialize(Archive& archive, FindingThread& thread) {
  archive(thread.block, thread.thread, thread.at, thread.races, thread.writes, thread.shared_array, thread.address);
}

template <class Archive>
void serialize(Archive& archive, Finding& finding) {
  archive(finding.kind, finding.message, finding.locations, finding.notes, finding.help, finding.operations,
          finding.severity, finding.threads);
}

template <class Archive>
void serialize(Archive& archive, Buffer& buffer) {
  archive(buffer.kind, buffer.address, buffer.size, buffer.name, buffer.made_at, buffer.provided, buffer.pooled,
          buffer.in_toolkit, buffer.released, buffer.released_at, buffer.allocated_by, buffer.gpu, buffer.is_array);
}

template <class Archive>
void serialize(Archive& archive, Dim3& size) {
  archive(size.x, size.y, size.z);
}

}  // namespace cudalab
