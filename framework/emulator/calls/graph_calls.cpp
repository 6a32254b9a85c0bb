#include <algorithm>

#include "framework/emulator/calls/perform.hpp"

namespace cudalab::emulator {
namespace {

/// Issues the steps of one launch of an executable graph.
class GraphLaunch {
 public:
  GraphLaunch(Call& call, Handle exec, TrackId track)
      : call_(call), exec_(exec), track_(track), flags_(call.device.graphs.execs().at(exec).flags) {}

  TaskId marker(OpKind kind, std::vector<Prerequisite> after) {
    Operation operation = graph_operation(track_);
    operation.asynchronous = true;
    return call_.issue(std::move(operation), std::move(after), MarkerWork{kind});
  }

  /// Issues `steps`, whose roots come after `entry`. Returns what must be done for all of them to be.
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
    const Origin& origin = step.content.origin;
    Operation operation = graph_operation(step.content.track.value_or(track_));
    operation.after.clear();  // The host's order reaches it through the graph_launch.
    operation.call = origin.call;
    operation.at = origin.at;
    operation.in_toolkit = origin.in_toolkit;
    operation.asynchronous = origin.call.ends_with("Async");
    return {{call_.issue(std::move(operation), std::move(after), for_this_launch(step.content.work)), Reason::graph}};
  }

  Work for_this_launch(Work work) {
    GraphMemory& memory = call_.device.graph_memory;
    if (auto* allocation = std::get_if<AllocateWork>(&work)) {
      const bool free_previous = (flags_ & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
      allocation->buffer = memory.renew(allocation->buffer, free_previous, call_.origin.at);
    } else if (auto* release = std::get_if<ReleaseWork>(&work)) {
      release->buffer = memory.current(release->buffer);
    }
    return work;
  }

  Call& call_;
  Handle exec_;
  TrackId track_;
  std::uint64_t flags_;
};

Stream& capturing_stream(Call& call, Handle handle) {
  Stream& stream = call.device.streams.at(handle, call.thread.id);
  if (!call.device.captures.capturing(stream)) fail(cudaErrorIllegalState, "the stream is not capturing");
  return stream;
}

}  // namespace

void perform(Call& call, const protocol::BeginCapture& request) {
  call.device.captures.begin(call.device.streams.at(request.stream, call.thread.id), call.thread, request, call.origin);
}

void perform(Call& call, const protocol::EndCapture& request) {
  call.value = call.device.captures.end(capturing_stream(call, request.stream), call.thread, call.origin);
}

void perform(Call& call, const protocol::DescribeCapture& request) {
  Captures& captures = call.device.captures;
  const Stream& stream = call.device.streams.at(request.stream, call.thread.id);
  if (captures.implicitly_involved(stream)) {
    fail(cudaErrorStreamCaptureImplicit,
         "it asks about the legacy default stream while a blocking stream is being captured");
  }
  call.answer_with(captures.describe(stream));
  if (!captures.capturing(stream)) return;
  for (const auto& edge : captures.frontier(stream)) call.answer_with(edge.first);
}

void perform(Call& call, const protocol::SetCaptureDependencies& request) {
  Edges& frontier = call.device.captures.frontier(capturing_stream(call, request.stream));
  const auto nodes = call.payload.take_all<Handle>();
  for (const Handle node : nodes) call.device.graphs.node(node);
  if (request.replace != 0) frontier.clear();
  for (const Handle node : nodes) frontier.emplace(node, Reason::graph);
}

void perform(Call& call, const protocol::ExchangeCaptureMode& request) {
  if (request.mode > cudaStreamCaptureModeRelaxed) fail(cudaErrorInvalidValue, "the mode is no cudaStreamCaptureMode");
  call.value = std::exchange(call.thread.capture_mode, request.mode);
}

void perform(Call& call, const protocol::CreateGraph& /*request*/) {
  call.value = call.device.graphs.graphs().create(call.origin);
}

void perform(Call& call, const protocol::CloneGraph& request) {
  call.value = call.device.graphs.clone(request.graph, call.origin);
}

void perform(Call& call, const protocol::FindInClone& request) {
  Graphs& graphs = call.device.graphs;
  graphs.node(request.node);
  const std::set<Handle>& nodes = graphs.graphs().at(request.clone).nodes;
  const auto found = std::find_if(nodes.begin(), nodes.end(),
                                  [&](Handle node) { return graphs.node(node).cloned_from == request.node; });
  if (found == nodes.end()) fail(cudaErrorInvalidValue, "the graph has no clone of that node");
  call.value = *found;
}

void perform(Call& call, const protocol::ListNodes& request) {
  for (const Handle node : call.device.graphs.graphs().at(request.graph).nodes) call.answer_with(node);
}

void perform(Call& call, const protocol::ListEdges& request) {
  for (const Handle node : call.device.graphs.graphs().at(request.graph).nodes) {
    for (const auto& edge : call.device.graphs.node(node).after)
      call.answer_with(protocol::GraphEdge{edge.first, node});
  }
}

void perform(Call& call, const protocol::EditEdges& request) {
  const auto edges = call.payload.take_all<protocol::GraphEdge>();
  if (request.remove != 0) {
    call.device.graphs.remove_edges(request.graph, edges);
  } else {
    call.device.graphs.add_edges(request.graph, edges);
  }
}

void perform(Call& call, const protocol::DescribeNode& request) {
  const Node& node = call.device.graphs.node(request.node);
  const auto* nested = std::get_if<NestedWork>(&node.content.work);
  call.answer_with(protocol::NodeDescription{type_of(node.content.work), node.graph, nested ? nested->graph : 0});
  call.answer_bytes(node.content.request);
}

void perform(Call& call, const protocol::Instantiate& request) {
  call.device.captures.forbid_unsafe(call.thread);
  Graphs& graphs = call.device.graphs;
  call.value = graphs.execs().create(call.origin, {graphs.steps_of(request.graph), request.flags});
}

void perform(Call& call, const protocol::DescribeExec& request) {
  call.value = call.device.graphs.execs().at(request.exec).flags;
}

void perform(Call& call, const protocol::UpdateExec& request) {
  call.value = call.device.graphs.update(request.exec, request.graph);
}

void perform(Call& call, const protocol::EnableNode& request) {
  Step& step = call.device.graphs.step(request.exec, request.node);
  if (type_of(step.content.work) > cudaGraphNodeTypeMemset) {
    fail(cudaErrorInvalidValue, "only kernel, memcpy and memset nodes can be disabled");
  }
  if (request.change != protocol::EnableNode::keep) step.enabled = request.change == protocol::EnableNode::enable;
  call.value = step.enabled ? 1 : 0;
}

void perform(Call& call, const protocol::LaunchGraph& request) {
  Streams& streams = call.device.streams;
  GraphExec& exec = call.device.graphs.execs().at(request.exec);
  Stream& stream = call.stream(request.stream);
  if (call.device.captures.capturing(stream)) {
    call.device.journal.stop_unsupported("launching a graph into a capture", call.origin.at);
  }
  std::vector<Prerequisite> after = streams.prerequisites(stream);
  if (exec.last_launch && exec.last_launch != stream.tail) after.push_back({*exec.last_launch, Reason::graph});
  GraphLaunch launch(call, request.exec, streams.track_of(stream));
  const TaskId start = launch.marker(OpKind::graph_launch, std::move(after));
  exec.last_launch = launch.marker(OpKind::graph_end, launch.unfold(exec.steps, {{start, Reason::graph}}));
  streams.append(stream, *exec.last_launch);
}

}  // namespace cudalab::emulator
