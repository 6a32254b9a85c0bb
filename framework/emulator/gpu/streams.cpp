#include "framework/emulator/gpu/streams.hpp"

namespace cudalab::emulator {

Handle Streams::create(const CallSite& site, const Stream& stream) {
  const Handle handle = created_.create(site, stream);
  const TrackId id = track_of(created_.at(handle));
  Track& track = journal_.trace().tracks[id];
  track.non_blocking = !stream.blocking;
  track.resource = resource_of(handle);
  return handle;
}

Stream& Streams::at(Handle handle, protocol::ThreadId thread) {
  if (handle == protocol::kLegacyStream) return legacy_;
  if (handle != protocol::kPerThreadStream) return created_.at(handle);
  return per_thread_.try_emplace(thread, Stream{.kind = TrackKind::per_thread_stream}).first->second;
}

TrackId Streams::track_of(Stream& stream) {
  if (!stream.track) stream.track = journal_.add_track(stream.kind);
  return *stream.track;
}

void Streams::mark_used(Stream& stream) {
  const TrackId track = track_of(stream);
  if (const auto resource = journal_.trace().tracks[track].resource) journal_.trace().resources[*resource].used = true;
}

std::vector<Prerequisite> Streams::prerequisites(const Stream& stream) const {
  std::vector<Prerequisite> after;
  if (stream.tail) after.push_back({*stream.tail, Reason::stream_order});
  if (stream.is_legacy()) {
    for (const TaskId tail : blocking_tails_) after.push_back({tail, Reason::default_stream});
  } else if (stream.blocking && legacy_.tail > stream.tail) {
    after.push_back({*legacy_.tail, Reason::default_stream});
  }
  return after;
}

void Streams::append(Stream& stream, TaskId task) {
  mark_used(stream);
  if (stream.tail) {
    tails_.erase(*stream.tail);
    blocking_tails_.erase(*stream.tail);
  }
  stream.tail = task;
  tails_.insert(task);
  if (stream.is_legacy()) {
    blocking_tails_.clear();
  } else if (stream.blocking) {
    blocking_tails_.insert(task);
  }
}

std::vector<TaskId> Streams::tails(const Stream* stream, protocol::ThreadId thread) const {
  const auto found = waited_.find(thread);
  const Waited waited = found == waited_.end() ? Waited{} : found->second;
  if (!stream) return {tails_.lower_bound(waited.device), tails_.end()};
  std::vector<TaskId> tasks;
  if (stream->is_legacy()) tasks.assign(blocking_tails_.lower_bound(waited.legacy), blocking_tails_.end());
  if (stream->tail) tasks.push_back(*stream->tail);
  return tasks;
}

void Streams::note_wait(const Stream* stream, protocol::ThreadId thread, TaskId next) {
  if (!stream) waited_[thread].device = next;
  if (!stream || stream->is_legacy()) waited_[thread].legacy = next;
}

}  // namespace cudalab::emulator
