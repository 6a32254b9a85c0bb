#include "framework/emulator/graphs/captures.hpp"

#include <algorithm>

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {
namespace {

[[noreturn]] void fail_in_capture(cudaError_t status, std::string_view reason, const SourceLine& began_at,
                                  std::string help) {
  Finding finding{.message = std::string(reason), .help = std::move(help)};
  add_location(finding, began_at, "the capture began here");
  throw CallFailure(status, std::move(finding));
}

[[noreturn]] void fail_invalidated() {
  fail(cudaErrorStreamCaptureInvalidated, "an earlier error has invalidated the capture");
}

}  // namespace

template <class Disturbed>
void Captures::forbid(cudaError_t status, std::string_view reason, Disturbed disturbed) {
  const Capture* first = nullptr;
  for (Capture& capture : captures_) {
    if (!disturbed(capture)) continue;
    capture.invalidated = true;
    if (!first) first = &capture;
  }
  if (!first) return;
  fail_in_capture(status, reason, first->began_at,
                  "a capture records work and runs none: use Async calls on its streams, and move the rest outside it");
}

void Captures::begin(Stream& stream, const HostThread& thread, const protocol::BeginCapture& request,
                     const Origin& origin) {
  if (request.mode > cudaStreamCaptureModeRelaxed) fail(cudaErrorInvalidValue, "the mode is no cudaStreamCaptureMode");
  if (stream.is_legacy()) {
    fail(cudaErrorStreamCaptureUnsupported, "the legacy default stream cannot be captured",
         "create a stream, and pass it to the capture and to each call in it");
  }
  if (capturing(stream)) {
    fail_in_capture(cudaErrorIllegalState, "the stream is capturing already", members_.at(&stream).capture->began_at,
                    "end that capture first");
  }
  const bool owns_graph = request.graph == 0;
  const Handle graph = owns_graph ? graphs_.graphs().create(origin) : request.graph;
  graphs_.graphs().at(graph);
  members_[&stream].capture =
      &captures_.emplace_back(Capture{++begun_, graph, owns_graph, &stream, thread.id, request.mode, origin.at});
  streams_.mark_used(stream);
}

std::optional<Handle> Captures::unjoined_node(const Capture& capture) {
  const std::set<Handle> joined = graphs_.ancestry(frontier(*capture.origin));
  std::optional<Handle> newest;
  for (const auto& entry : members_) {
    if (entry.second.capture != &capture) continue;
    for (const auto& edge : entry.second.frontier) {
      if (!joined.contains(edge.first)) newest = std::max(newest.value_or(0), edge.first);
    }
  }
  return newest;
}

void Captures::close(const Capture& capture) {
  std::erase_if(members_, [&](const auto& entry) { return entry.second.capture == &capture; });
  captures_.remove_if([id = capture.id](const Capture& other) { return other.id == id; });
}

Handle Captures::end(Stream& stream, const HostThread& thread, const Origin& origin) {
  if (!capturing(stream)) fail(cudaErrorIllegalState, "the stream is not capturing", "begin a capture on it first");
  const Capture& open = *members_.at(&stream).capture;
  const auto is_open = [&](const Capture& other) { return &other == &open; };
  if (open.origin != &stream) {
    forbid(cudaErrorStreamCaptureUnmatched, "the capture began on another stream, and must end there", is_open);
  }
  const Capture capture = open;
  const std::optional<Handle> unjoined = unjoined_node(open);
  close(open);
  const bool wrong_thread = capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != thread.id;
  if (!capture.invalidated && !unjoined && !wrong_thread) {
    if (capture.owns_graph) graphs_.graphs().resource(capture.graph).made_at = origin.at;
    return capture.graph;
  }
  const Graph* graph = graphs_.graphs().find(capture.graph);
  const SourceLine loose_end =
      unjoined && graph && graph->nodes.contains(*unjoined) ? graphs_.node(*unjoined).content.origin.at : SourceLine();
  if (capture.owns_graph && graph) graphs_.destroy(capture.graph, origin.at);
  if (wrong_thread) {
    fail_in_capture(cudaErrorStreamCaptureWrongThread, "another thread began the capture", capture.began_at,
                    "end it on that thread, or begin it with cudaStreamCaptureModeRelaxed");
  }
  if (capture.invalidated) fail_invalidated();
  Finding finding{.message = "a stream that was forked into the capture never joined it again",
                  .help = "record an event on that stream after its last call, and make the first stream wait for it"};
  add_location(finding, loose_end, "the capturing stream never waits for this");
  throw CallFailure(cudaErrorStreamCaptureUnjoined, std::move(finding));
}

protocol::CaptureDescription Captures::describe(const Stream& stream) const {
  if (!capturing(stream)) return {cudaStreamCaptureStatusNone};
  const Capture& capture = *members_.at(&stream).capture;
  return {capture.invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive, capture.id,
          capture.graph};
}

bool Captures::implicitly_involved(const Stream& stream) const {
  return stream.is_legacy() &&
         std::any_of(members_.begin(), members_.end(), [](const auto& entry) { return entry.first->blocking; });
}

void Captures::invalidate(const Stream& stream) {
  if (capturing(stream)) members_.at(&stream).capture->invalidated = true;
}

void Captures::forget(const Stream& stream, const SourceLine& at) {
  if (!capturing(stream)) return;
  const Capture& capture = *members_.at(&stream).capture;
  if (capture.origin != &stream) return;  // Its loose ends must still be joined.
  if (capture.owns_graph && graphs_.graphs().find(capture.graph)) graphs_.destroy(capture.graph, at);
  close(capture);
}

void Captures::clear() {
  members_.clear();
  captures_.clear();
}

Captures::Capture* Captures::active(std::uint64_t id) {
  const auto found = std::find_if(captures_.begin(), captures_.end(), [&](const Capture& c) { return c.id == id; });
  return found == captures_.end() ? nullptr : &*found;
}

Captures::Member& Captures::valid_member(const Stream& stream) {
  Member& member = members_.at(&stream);
  if (member.capture->invalidated) fail_invalidated();
  return member;
}

void Captures::add(Stream& stream, NodeWork content) {
  Member& member = valid_member(stream);
  content.track = streams_.track_of(stream);
  const Handle node = graphs_.add_node(member.capture->graph, std::move(content), member.frontier);
  member.frontier = {{node, Reason::stream_order}};
  streams_.mark_used(stream);
}

void Captures::record(const Stream& stream, Event& event) {
  const Member& member = valid_member(stream);
  event.record.reset();
  event.captured = {member.capture->id, member.frontier};
}

void Captures::wait(Stream& stream, const Event& event) {
  Capture* const source = event.captured ? active(event.captured->capture) : nullptr;
  if (event.captured && !source) {
    fail(cudaErrorInvalidValue, "the event was last recorded in a capture that has ended", "record it again first");
  }
  if (!capturing(stream)) {
    if (stream.is_legacy()) {
      forbid(cudaErrorStreamCaptureImplicit, "the legacy default stream cannot join a capture",
             [&](const Capture& capture) { return &capture == source; });
    }
    members_[&stream].capture = source;
  }
  Member& member = valid_member(stream);
  const auto involved = [&](const Capture& capture) { return &capture == source || &capture == member.capture; };
  if (event.record) forbid(cudaErrorStreamCaptureIsolation, "the event was recorded outside the capture", involved);
  if (!source) return;
  if (source != member.capture) forbid(cudaErrorStreamCaptureMerge, "the event belongs to another capture", involved);
  for (const auto& edge : event.captured->after) member.frontier.emplace(edge.first, Reason::event);
  streams_.mark_used(stream);
}

void Captures::forbid_wait(const Stream& stream) {
  forbid_implicit(stream);
  if (!capturing(stream)) return;
  forbid(cudaErrorStreamCaptureUnsupported, "the stream is being captured, so it has no work to wait for",
         [&](const Capture& capture) { return &capture == members_.at(&stream).capture; });
}

void Captures::forbid_wait(const Event& event) {
  if (!event.captured) return;
  forbid(cudaErrorCapturedEvent, "the event was recorded in a capture, so it stands for no work that runs",
         [&](const Capture& capture) { return capture.id == event.captured->capture; });
  fail(cudaErrorInvalidValue, "the event was last recorded in a capture, and launching the graph does not record it",
       "record it around cudaGraphLaunch, or capture it with cudaEventRecordExternal");
}

void Captures::forbid_device_wait() {
  forbid(cudaErrorStreamCaptureUnsupported, "it waits for every stream, and one is being captured",
         [](const Capture&) { return true; });
}

void Captures::forbid_implicit(const Stream& stream) {
  if (!implicitly_involved(stream)) return;
  forbid(cudaErrorStreamCaptureImplicit, "it uses the legacy default stream while a blocking stream is being captured",
         [&](const Capture& capture) {
           return std::any_of(members_.begin(), members_.end(), [&](const auto& entry) {
             return entry.second.capture == &capture && entry.first->blocking;
           });
         });
}

void Captures::forbid_unsafe(const HostThread& thread) {
  if (thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  forbid(cudaErrorStreamCaptureUnsupported, "the call is not allowed while a stream is being captured",
         [&](const Capture& capture) {
           if (capture.thread == thread.id) return capture.mode != cudaStreamCaptureModeRelaxed;
           return capture.mode == cudaStreamCaptureModeGlobal && thread.capture_mode == cudaStreamCaptureModeGlobal;
         });
}

}  // namespace cudalab::emulator
