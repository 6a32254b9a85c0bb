#include <fmt/format.h>

#include "framework/emulator/calls/perform.hpp"
#include "framework/protocol/regions.hpp"

namespace cudalab::emulator {
namespace {

using protocol::Target;

bool names_stream(const Target& target) {
  return target.kind == Target::stream || target.kind == Target::blocking_call;
}

/// The stream that will really run the target's work, or null when the work becomes a graph's node.
Stream* running_stream(Call& call, const Target& target) {
  if (!names_stream(target)) return nullptr;
  Stream& stream = call.stream(target.handle);
  if (target.kind == Target::blocking_call) call.device.captures.forbid_wait(stream);
  call.device.streams.mark_used(stream);  // Even if the call then fails, or has nothing to do.
  return call.device.captures.capturing(stream) ? nullptr : &stream;
}

/// `request_size` is how much of the request a node must be able to give back.
void give_to_graph(Call& call, const Target& target, Work work, std::size_t request_size) {
  const protocol::Bytes request = call.request_bytes.first(request_size);
  NodeWork content{std::move(work), call.origin, std::nullopt, {request.begin(), request.end()}};
  Graphs& graphs = call.device.graphs;
  switch (target.kind) {
    case Target::stream:
    case Target::blocking_call:
      return call.device.captures.add(call.stream(target.handle), std::move(content));
    case Target::new_node:
      call.value = graphs.add_node(target.handle, std::move(content));
      return;
    case Target::graph_node:
      return graphs.replace_work(target.node, std::move(content));
    case Target::exec_node:
      return graphs.replace_step(target.handle, target.node, std::move(content));
  }
  throw protocol::BadCommand("work has no target");
}

void submit(Call& call, const Target& target, Work work, bool asynchronous = false) {
  if (Stream* stream = running_stream(call, target)) {
    call.enqueue(*stream, std::move(work), asynchronous);
  } else {
    give_to_graph(call, target, std::move(work), call.request_bytes.size());
  }
}

enum class CopyWait { none, earlier_work, itself };

/// CUDA's "API synchronization behavior", with what hardware was seen to do where that says "may".
CopyWait wait_of(CopyRecord kinds, bool blocking_call) {
  if (kinds.to == MemoryKind::pageable || (on_host(kinds.from) && on_host(kinds.to))) return CopyWait::itself;
  if (!blocking_call) return CopyWait::none;
  if (seen_by_both(kinds.from) || seen_by_both(kinds.to)) return CopyWait::itself;
  return kinds.from == MemoryKind::pageable ? CopyWait::earlier_work : CopyWait::none;
}

}  // namespace

void perform(Call& call, const protocol::Launch& request) {
  const Function& function = call.device.modules.function(request.kernel);
  if (names_stream(request.target)) call.subject = fmt::format("the launch of `{}`", function.kernel->name);
  running_stream(call, request.target);
  try {
    submit(call, request.target, checked_launch(request, call.payload.rest(), function, call.device.profile));
  } catch (const CallFailure&) {
    if (names_stream(request.target)) call.device.captures.invalidate(call.stream(request.target.handle));
    throw;
  }
}

void perform(Call& call, const protocol::Copy& request) {
  Stream* const stream = running_stream(call, request.target);
  CopyWork work{request, call.device.transfers.check(request)};
  if (names_stream(request.target) && is_empty(request.extent)) return;
  if (!stream) return give_to_graph(call, request.target, std::move(work), sizeof request);

  const protocol::Bytes source = call.payload.rest();
  protocol::require(work.kinds.from != MemoryKind::pageable || source.size() == packed_size(request.extent),
                    "a copy has the wrong bytes");
  work.staging = std::make_shared<std::vector<std::byte>>(source.begin(), source.end());
  const bool blocking_call = request.target.kind == Target::blocking_call;
  const CopyWait wait = wait_of(work.kinds, blocking_call);
  std::vector<TaskId> earlier;
  for (const Prerequisite& prerequisite : call.device.streams.prerequisites(*stream))
    earlier.push_back(prerequisite.task);
  const TaskId task = call.enqueue(*stream, work, !blocking_call);
  if (wait == CopyWait::earlier_work) {
    call.wait(WaitKind::copy, std::move(earlier));
  } else if (wait == CopyWait::itself) {
    call.wait(WaitKind::copy, {task}, [work](Call& waited) {
      if (work.kinds.to == MemoryKind::pageable) waited.answer = std::move(*work.staging);
    });
  }
}

void perform(Call& call, const protocol::Fill& request) {
  Stream* const stream = running_stream(call, request.target);
  const MemoryKind kind = call.device.transfers.check(request);
  if (names_stream(request.target) && is_empty(request.extent)) return;
  if (!stream) return give_to_graph(call, request.target, request, sizeof request);
  const bool blocking_call = request.target.kind == Target::blocking_call;
  const TaskId task = call.enqueue(*stream, request, !blocking_call);
  if (blocking_call && seen_by_both(kind)) call.wait(WaitKind::copy, {task});
}

void perform(Call& call, const protocol::RunOnHost& request) {
  protocol::require(request.job.kind <= protocol::Job::stream_callback, "a callback is of no kind");
  if (request.job.function == 0) fail(cudaErrorInvalidValue, "the function is null");
  if (request.job.kind == protocol::Job::stream_callback) {
    call.device.captures.forbid_wait(call.stream(request.target.handle));
  }
  submit(call, request.target, request.job);
}

void perform(Call& call, const protocol::RecordEvent& request) {
  Event& event = call.device.events.at(request.event);
  if (request.external != 0 && running_stream(call, request.target)) {
    fail(cudaErrorIllegalState, "cudaEventRecordExternal is only for a stream that is being captured");
  }
  if (names_stream(request.target) && !running_stream(call, request.target) && request.external == 0) {
    call.device.captures.record(call.stream(request.target.handle), event);
  } else {
    submit(call, request.target, RecordWork{request.event});
  }
}

void perform(Call& call, const protocol::WaitEvent& request) {
  const Event& event = call.device.events.at(request.event);
  if (names_stream(request.target) && request.external == 0 &&
      (event.captured || !running_stream(call, request.target))) {
    call.device.captures.wait(call.stream(request.target.handle), event);
  } else {
    submit(call, request.target, WaitWork{request.event});
  }
}

void perform(Call& call, const protocol::Nest& request) {
  protocol::require(!names_stream(request.target), "a graph is nested in a stream");
  give_to_graph(call, request.target, NestedWork{request.graph}, sizeof request);
}

}  // namespace cudalab::emulator
