#include "framework/emulator/graphs/captures.hpp"

#include <algorithm>

#include "framework/detectors/runtime/stream_problems.hpp"
#include "framework/emulator/process/failure.hpp"

namespace cudalab::emulator {

template <const detectors::CallProblem& Problem, class Disturbed>
void Captures::forbid(cudaError_t status, Disturbed disturbed) {
  const Capture* first = nullptr;
  for (Capture& capture : captures_) {
    if (!disturbed(capture)) continue;
    capture.invalidated = true;
    if (!first) first = &capture;
  }
  if (first) fail_with_line<Problem>(status, first->began_at);
}

void Captures::begin(Stream& stream, const HostThread& thread, const protocol::BeginCapture& request,
                     const CallSite& site) {
  if (request.mode > cudaStreamCaptureModeRelaxed) fail<problems::kUnknownCaptureMode>(cudaErrorInvalidValue);
  if (stream.is_legacy()) {
    fail<problems::kCaptureLegacyStream>(cudaErrorStreamCaptureUnsupported);
  }
  if (capturing(stream)) {
    fail_with_line<problems::kAlreadyCapturing>(cudaErrorIllegalState, members_.at(&stream).capture->began_at);
  }
  const bool owns_graph = request.graph == 0;
  const Handle graph = owns_graph ? graphs_.graphs().create(site) : request.graph;
  graphs_.graphs().at(graph);
  members_[&stream].capture = &captures_.emplace_back(Capture{.id = ++begun_,
                                                              .graph = graph,
                                                              .owns_graph = owns_graph,
                                                              .origin_stream = &stream,
                                                              .thread = thread.id,
                                                              .mode = request.mode,
                                                              .began_at = site.at});
  streams_.mark_used(stream);
}

std::optional<Handle> Captures::unjoined_node(const Capture& capture) {
  const std::set<Handle> joined = graphs_.ancestry(frontier(*capture.origin_stream));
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

Handle Captures::end(Stream& stream, const HostThread& thread, const CallSite& site) {
  const Capture& open = *members_.at(&stream).capture;
  const auto is_open = [&](const Capture& other) { return &other == &open; };
  if (open.origin_stream != &stream) {
    forbid<problems::kCaptureEndsElsewhere>(cudaErrorStreamCaptureUnmatched, is_open);
  }
  const Capture capture = open;
  const std::optional<Handle> unjoined = unjoined_node(open);
  close(open);
  const bool wrong_thread = capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != thread.id;
  if (!capture.invalidated && !unjoined && !wrong_thread) {
    if (capture.owns_graph) graphs_.graphs().resource(capture.graph).made_at = site.at;
    return capture.graph;
  }
  const Graph* graph = graphs_.graphs().find(capture.graph);
  const SourceLine loose_end =
      unjoined && graph && graph->nodes.contains(*unjoined) ? graphs_.node(*unjoined).content.site.at : SourceLine();
  if (capture.owns_graph && graph) graphs_.destroy(capture.graph, site.at);
  if (wrong_thread) {
    fail_with_line<problems::kCaptureOfOtherThread>(cudaErrorStreamCaptureWrongThread, capture.began_at);
  }
  if (capture.invalidated) fail<problems::kCaptureInvalidated>(cudaErrorStreamCaptureInvalidated);
  fail_with_line<problems::kCaptureUnjoined>(cudaErrorStreamCaptureUnjoined, loose_end);
}

protocol::CaptureDescription Captures::describe(const Stream& stream) const {
  if (!capturing(stream)) return {cudaStreamCaptureStatusNone};
  const Capture& capture = *members_.at(&stream).capture;
  return {capture.invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive, capture.id,
          capture.graph};
}

bool Captures::implicitly_involved(const Stream& stream) const {
  return stream.is_legacy() && std::ranges::any_of(members_, [&](const auto& entry) {
           return entry.first->blocking && entry.first->gpu == stream.gpu;
         });
}

void Captures::invalidate(const Stream& stream) {
  if (capturing(stream)) members_.at(&stream).capture->invalidated = true;
}

void Captures::forget(const Stream& stream, const SourceLine& at) {
  if (!capturing(stream)) return;
  const Capture& capture = *members_.at(&stream).capture;
  if (capture.origin_stream != &stream) return;  // The capture goes on, and must still wait for this stream's nodes.
  if (capture.owns_graph && graphs_.graphs().find(capture.graph)) graphs_.destroy(capture.graph, at);
  close(capture);
}

void Captures::clear(GpuId gpu) {
  const auto began_there = [&](const Capture& capture) { return capture.origin_stream->gpu == gpu; };
  std::erase_if(members_, [&](const auto& entry) { return began_there(*entry.second.capture); });
  captures_.remove_if(began_there);
}

Captures::Capture* Captures::active(std::uint64_t id) {
  const auto found = std::find_if(captures_.begin(), captures_.end(), [&](const Capture& c) { return c.id == id; });
  return found == captures_.end() ? nullptr : &*found;
}

Captures::Member& Captures::valid_member(const Stream& stream) {
  Member& member = members_.at(&stream);
  if (member.capture->invalidated) fail<problems::kCaptureInvalidated>(cudaErrorStreamCaptureInvalidated);
  return member;
}

Handle Captures::add(Stream& stream, NodeWork content) {
  Member& member = valid_member(stream);
  content.track = streams_.track_of(stream);
  const Handle node = graphs_.add_node(member.capture->graph, std::move(content), member.frontier);
  member.frontier = {{node, Reason::stream_order}};
  streams_.mark_used(stream);
  return node;
}

void Captures::record(const Stream& stream, Event& event) {
  const Member& member = valid_member(stream);
  event.record.reset();
  event.captured = {member.capture->id, member.frontier};
}

void Captures::wait(Stream& stream, const Event& event) {
  Capture* const source = event.captured ? active(event.captured->capture) : nullptr;
  if (event.captured && !source) {
    fail<problems::kEventOfEndedCapture>(cudaErrorInvalidValue);
  }
  if (!capturing(stream)) {
    if (stream.is_legacy()) {
      forbid<problems::kLegacyJoinsCapture>(cudaErrorStreamCaptureImplicit,
                                            [&](const Capture& capture) { return &capture == source; });
    }
    members_[&stream].capture = source;
  }
  Member& member = valid_member(stream);
  const auto involved = [&](const Capture& capture) { return &capture == source || &capture == member.capture; };
  if (event.record) forbid<problems::kEventOutsideCapture>(cudaErrorStreamCaptureIsolation, involved);
  if (!source) return;
  if (source != member.capture) forbid<problems::kEventOfOtherCapture>(cudaErrorStreamCaptureMerge, involved);
  for (const auto& edge : event.captured->after) member.frontier.emplace(edge.first, Reason::event);
  streams_.mark_used(stream);
}

void Captures::forbid_wait(const Stream& stream) {
  forbid_implicit(stream);
  if (!capturing(stream)) return;
  forbid<problems::kWaitForCapturedStream>(cudaErrorStreamCaptureUnsupported, [&](const Capture& capture) {
    return &capture == members_.at(&stream).capture;
  });
}

void Captures::forbid_wait(const Event& event) {
  if (!event.captured) return;
  forbid<problems::kWaitForCapturedEvent>(
      cudaErrorCapturedEvent, [&](const Capture& capture) { return capture.id == event.captured->capture; });
  fail<problems::kEventOnlyCaptured>(cudaErrorInvalidValue);
}

void Captures::forbid_device_wait(GpuId gpu) {
  forbid<problems::kWaitForDeviceInCapture>(cudaErrorStreamCaptureUnsupported, [&](const Capture& capture) {
    return std::ranges::any_of(
        members_, [&](const auto& entry) { return entry.second.capture == &capture && entry.first->gpu == gpu; });
  });
}

void Captures::forbid_implicit(const Stream& stream) {
  if (!implicitly_involved(stream)) return;
  forbid<problems::kLegacyStreamInCapture>(cudaErrorStreamCaptureImplicit, [&](const Capture& capture) {
    return std::any_of(members_.begin(), members_.end(), [&](const auto& entry) {
      return entry.second.capture == &capture && entry.first->blocking && entry.first->gpu == stream.gpu;
    });
  });
}

void Captures::forbid_unsafe(const HostThread& thread) {
  if (thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  forbid<problems::kUnsafeInCapture>(cudaErrorStreamCaptureUnsupported, [&](const Capture& capture) {
    if (capture.thread == thread.id) return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && thread.capture_mode == cudaStreamCaptureModeGlobal;
  });
}

}  // namespace cudalab::emulator
