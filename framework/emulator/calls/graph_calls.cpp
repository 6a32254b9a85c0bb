#include <algorithm>

#include "framework/detectors/runtime/stream_problems.hpp"
#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

/// Issues the steps of one launch of an executable graph.
class GraphLaunch {
 public:
  GraphLaunch(Call& call, Handle exec, TrackId track) : call_(call), exec_(exec), track_(track) {}

  TaskId boundary(OpKind kind, std::vector<Prerequisite> after) {
    Operation operation = graph_operation(track_);
    operation.asynchronous = true;
    return call_.issue(std::move(operation), std::move(after), OrderingWork{kind});
  }

  /// Issues `steps`, whose roots come after `entry`. Returns the tasks after which all of them are done.
  std::vector<Prerequisite> unfold(const std::vector<Step>& steps, const std::vector<Prerequisite>& entry) {
    if (steps.empty()) return entry;
    std::vector<std::vector<Prerequisite>> exits(steps.size());
    std::vector<bool> is_leaf(steps.size(), true);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      std::vector<Prerequisite> after = steps[i].after.empty() ? entry : std::vector<Prerequisite>();
      for (const auto& [earlier, reason] : steps[i].after) {
        is_leaf[earlier] = false;
        for (const Prerequisite& exit : exits[earlier]) after.push_back({exit.task, reason});
      }
      exits[i] = issue(steps[i], without_repeats(std::move(after)));
    }
    std::vector<Prerequisite> leaves;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!is_leaf[i]) continue;
      for (const Prerequisite& exit : exits[i]) leaves.push_back({exit.task, Reason::graph});
    }
    return without_repeats(std::move(leaves));
  }

 private:
  static std::vector<Prerequisite> without_repeats(std::vector<Prerequisite> tasks) {
    std::stable_sort(tasks.begin(), tasks.end(), [](Prerequisite a, Prerequisite b) { return a.task < b.task; });
    tasks.erase(
        std::unique(tasks.begin(), tasks.end(), [](Prerequisite a, Prerequisite b) { return a.task == b.task; }),
        tasks.end());
    return tasks;
  }

  Operation graph_operation(TrackId track) {
    Operation operation = call_.operation();
    operation.track = track;
    operation.graph = resource_of(exec_);
    return operation;
  }

  std::vector<Prerequisite> issue(const Step& step, std::vector<Prerequisite> after) {
    if (!step.enabled) return after;
    if (std::holds_alternative<NestedWork>(step.content.work)) return unfold(step.nested, after);
    const CallSite& site = step.content.site;
    Operation operation = graph_operation(step.content.track.value_or(track_));
    operation.after.clear();  // The host's order reaches it through the graph_launch.
    operation.call = site.call;
    operation.at = site.at;
    operation.in_toolkit = site.in_toolkit;
    operation.asynchronous = site.call.ends_with("Async");
    return {{call_.issue(std::move(operation), std::move(after), for_this_launch(step.content.work)), Reason::graph}};
  }

  Work for_this_launch(Work work) {
    if (auto* allocation = std::get_if<AllocateWork>(&work)) {
      allocation->buffer = call_.graph_memory.renew(allocation->buffer);
    } else if (auto* release = std::get_if<ReleaseWork>(&work)) {
      release->buffer = call_.graph_memory.take_for_free(release->buffer);
    }
    return work;
  }

  Call& call_;
  Handle exec_;
  TrackId track_;
};

/// Frees what the previous launch left allocated, or fails the call if the graph was not instantiated to do that.
void free_previous_allocations(Call& call, const std::vector<Step>& steps, std::uint64_t flags) {
  for (const Step& step : steps) {
    free_previous_allocations(call, step.nested, flags);
    const auto* allocation = std::get_if<AllocateWork>(&step.content.work);
    memory::Allocation* previous = allocation ? call.graph_memory.left_allocated(allocation->buffer) : nullptr;
    if (!previous) continue;
    if ((flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) == 0) {
      fail_on_buffer<problems::kGraphMemoryNotFreed>(previous->buffer);
    }
    call.process.buffers.release(*previous, call.site.at);
  }
}

bool can_be_disabled(cudaGraphNodeType type) {
  return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy || type == cudaGraphNodeTypeMemset;
}

Stream& capturing_stream(Call& call, Handle handle) {
  Stream& stream = call.gpu.streams.at(handle, call.thread.id);
  if (!call.captures.capturing(stream)) fail<problems::kNotCapturing>(cudaErrorIllegalState);
  return stream;
}

}  // namespace

void perform(Call& call, const protocol::BeginCapture& request) {
  call.captures.begin(call.gpu.streams.at(request.stream, call.thread.id), call.thread, request, call.site);
}

void perform(Call& call, const protocol::EndCapture& request) {
  call.value = call.captures.end(capturing_stream(call, request.stream), call.thread, call.site);
}

void perform(Call& call, const protocol::DescribeCapture& request) {
  Captures& captures = call.captures;
  const Stream& stream = call.gpu.streams.at(request.stream, call.thread.id);
  if (captures.implicitly_involved(stream)) {
    fail<problems::kAskLegacyStreamInCapture>(cudaErrorStreamCaptureImplicit);
  }
  call.answer_with(captures.describe(stream));
  if (!captures.capturing(stream)) return;
  for (const auto& edge : captures.frontier(stream)) call.answer_with(edge.first);
}

void perform(Call& call, const protocol::SetCaptureDependencies& request) {
  Edges& frontier = call.captures.frontier(capturing_stream(call, request.stream));
  const auto nodes = call.payload.take_all<Handle>();
  for (const Handle node : nodes) call.graphs.node(node);
  if (request.replace != 0) frontier.clear();
  for (const Handle node : nodes) frontier.emplace(node, Reason::graph);
}

void perform(Call& call, const protocol::ExchangeCaptureMode& request) {
  if (request.mode > cudaStreamCaptureModeRelaxed) fail<problems::kUnknownCaptureMode>(cudaErrorInvalidValue);
  call.value = std::exchange(call.thread.capture_mode, request.mode);
}

void perform(Call& call, const protocol::CreateGraph& /*request*/) {
  call.value = call.graphs.graphs().create(call.site);
}

void perform(Call& call, const protocol::CloneGraph& request) {
  if (call.graphs.has_memory_nodes(request.graph)) fail<problems::kCloneWithMemory>(cudaErrorNotSupported);
  call.value = call.graphs.clone(request.graph, call.site);
}

void perform(Call& call, const protocol::FindInClone& request) {
  Graphs& graphs = call.graphs;
  graphs.node(request.node);
  const std::set<Handle>& nodes = graphs.graphs().at(request.clone).nodes;
  const auto found = std::find_if(nodes.begin(), nodes.end(),
                                  [&](Handle node) { return graphs.node(node).cloned_from == request.node; });
  if (found == nodes.end()) fail<problems::kNodeNotCloned>(cudaErrorInvalidValue);
  call.value = *found;
}

void perform(Call& call, const protocol::ListNodes& request) {
  for (const Handle node : call.graphs.graphs().at(request.graph).nodes) call.answer_with(node);
}

void perform(Call& call, const protocol::ListEdges& request) {
  for (const Handle node : call.graphs.graphs().at(request.graph).nodes) {
    for (const auto& edge : call.graphs.node(node).after) call.answer_with(protocol::GraphEdge{edge.first, node});
  }
}

void perform(Call& call, const protocol::EditEdges& request) {
  const auto edges = call.payload.take_all<protocol::GraphEdge>();
  if (request.remove != 0) {
    call.graphs.remove_edges(request.graph, edges);
  } else {
    call.graphs.add_edges(request.graph, edges);
  }
}

void perform(Call& call, const protocol::DescribeNode& request) {
  const Node& node = call.graphs.node(request.node);
  const auto* nested = std::get_if<NestedWork>(&node.content.work);
  call.answer_with(protocol::NodeDescription{type_of(node.content.work), node.graph, nested ? nested->graph : 0});
  call.answer_bytes(node.content.request);
}

void perform(Call& call, const protocol::Instantiate& request) {
  call.captures.forbid_unsafe(call.thread);
  constexpr std::uint64_t kAllFlags = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUpload |
                                      cudaGraphInstantiateFlagDeviceLaunch | cudaGraphInstantiateFlagUseNodePriority;
  if ((request.flags & ~kAllFlags) != 0) {
    fail<problems::kUnknownFlags>(cudaErrorInvalidValue, request.flags, "an executable graph");
  }
  call.value = call.graphs.instantiate(request.graph, request.flags, call.site);
}

void perform(Call& call, const protocol::DescribeExec& request) {
  call.value = call.graphs.execs().at(request.exec).flags;
}

void perform(Call& call, const protocol::UpdateExec& request) {
  call.value = call.graphs.update(request.exec, request.graph);
}

void perform(Call& call, const protocol::EnableNode& request) {
  Step& step = call.graphs.step(request.exec, request.node);
  if (!can_be_disabled(type_of(step.content.work))) {
    fail<problems::kNodeCannotBeDisabled>(cudaErrorInvalidValue);
  }
  if (request.change != protocol::EnableNode::keep) step.enabled = request.change == protocol::EnableNode::enable;
  call.value = step.enabled ? 1 : 0;
}

void perform(Call& call, const protocol::LaunchGraph& request) {
  Streams& streams = call.gpu.streams;
  GraphExec& exec = call.graphs.execs().at(request.exec);
  Stream& stream = call.stream(request.stream);
  if (call.captures.capturing(stream)) {
    call.process.journal.stop(detectors::unsupported_feature("launching a graph into a capture", call.site.at));
  }
  free_previous_allocations(call, exec.steps, exec.flags);
  std::vector<Prerequisite> after = streams.prerequisites(stream);
  if (exec.last_launch && exec.last_launch != stream.tail) after.push_back({*exec.last_launch, Reason::graph});
  GraphLaunch launch(call, request.exec, streams.track_of(stream));
  const TaskId start = launch.boundary(OpKind::graph_launch, std::move(after));
  exec.last_launch = launch.boundary(OpKind::graph_end, launch.unfold(exec.steps, {{start, Reason::graph}}));
  streams.append(stream, *exec.last_launch);
}

}  // namespace cudalab::emulator
