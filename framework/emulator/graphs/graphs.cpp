#include "framework/emulator/graphs/graphs.hpp"

#include <algorithm>

#include "framework/emulator/calls/failure.hpp"

namespace cudalab::emulator {
namespace {

constexpr int kDeepestNesting = 64;

Handle nested_graph(const Work& work) {
  const auto* nested = std::get_if<NestedWork>(&work);
  return nested ? nested->graph : 0;
}

void check_same_type(const Work& old_work, const Work& new_work) {
  if (type_of(old_work) != type_of(new_work)) fail(cudaErrorInvalidValue, "the node is of another type");
}

cudaGraphExecUpdateResult compare(const std::vector<Step>& old_steps, const std::vector<Step>& new_steps) {
  if (old_steps.size() != new_steps.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  for (std::size_t i = 0; i < old_steps.size(); ++i) {
    const Step &before = old_steps[i], &now = new_steps[i];
    const auto same_step = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (!std::equal(before.after.begin(), before.after.end(), now.after.begin(), now.after.end(), same_step)) {
      return cudaGraphExecUpdateErrorTopologyChanged;
    }
    if (type_of(before.content.work) != type_of(now.content.work)) return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (const auto result = compare(before.nested, now.nested); result != cudaGraphExecUpdateSuccess) return result;
  }
  return cudaGraphExecUpdateSuccess;
}

/// The steps keep the handles that they were instantiated with, and their being enabled.
void take_contents(std::vector<Step>& steps, std::vector<Step>& from) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].content = std::move(from[i].content);
    take_contents(steps[i].nested, from[i].nested);
  }
}

Step* find_step(std::vector<Step>& steps, Handle node) {
  for (Step& step : steps) {
    if (step.node == node) return &step;
    if (Step* inner = find_step(step.nested, node)) return inner;
  }
  return nullptr;
}

}  // namespace

cudaGraphNodeType type_of(const Work& work) {
  return std::visit(
      Overloaded{
          [](const MarkerWork&) { return cudaGraphNodeTypeEmpty; },
          [](const ptx::Launch&) { return cudaGraphNodeTypeKernel; },
          [](const CopyWork&) { return cudaGraphNodeTypeMemcpy; },
          [](const protocol::Fill&) { return cudaGraphNodeTypeMemset; },
          [](const protocol::Job&) { return cudaGraphNodeTypeHost; },
          [](const RecordWork&) { return cudaGraphNodeTypeEventRecord; },
          [](const WaitWork&) { return cudaGraphNodeTypeWaitEvent; },
          [](const AllocateWork&) { return cudaGraphNodeTypeMemAlloc; },
          [](const ReleaseWork&) { return cudaGraphNodeTypeMemFree; },
          [](const NestedWork& nested) { return nested.graph != 0 ? cudaGraphNodeTypeGraph : cudaGraphNodeTypeEmpty; },
      },
      work);
}

Node& Graphs::node(Handle handle) {
  const auto found = nodes_.find(handle);
  if (found == nodes_.end()) {
    fail(cudaErrorInvalidValue, "the node was never added, or it or its graph has been destroyed");
  }
  return found->second;
}

Node& Graphs::member(Handle graph, Handle handle) {
  Node& found = node(handle);
  if (found.graph != graph) fail(cudaErrorInvalidValue, "a node belongs to another graph");
  return found;
}

void Graphs::check_depth(int depth) {
  if (depth > kDeepestNesting) journal_.stop_unsupported("graphs nested more than 64 deep", {});
}

void Graphs::adopt_nested(NodeWork& content, int depth) {
  const Handle original = nested_graph(content.work);
  if (original == 0) return;
  const Handle copy = clone(original, content.origin, depth + 1);
  graphs_.resource(copy).released = true;  // It is not the program's to destroy.
  content.work = NestedWork{copy};
}

void Graphs::drop_nested(const NodeWork& content, const SourceLine& at) {
  if (const Handle graph = nested_graph(content.work); graphs_.find(graph)) destroy(graph, at);
}

Handle Graphs::add_node(Handle graph, NodeWork content, Edges after) {
  Graph& owner = graphs_.at(graph);
  journal_.check_count(nodes_.size(), "graph nodes", content.origin.at);
  adopt_nested(content, 0);
  std::erase_if(after, [&](const auto& edge) { return !owner.nodes.contains(edge.first); });
  const Handle handle = next_node_ += 16;
  nodes_.emplace(handle, Node{std::move(content), graph, std::move(after)});
  owner.nodes.insert(handle);
  return handle;
}

void Graphs::replace_work(Handle handle, NodeWork content) {
  check_same_type(node(handle).content.work, content.work);
  adopt_nested(content, 0);
  NodeWork& current = node(handle).content;
  drop_nested(current, content.origin.at);
  content.track = current.track;
  current = std::move(content);
}

void Graphs::destroy_node(Handle handle, const SourceLine& at) {
  Graph& owner = graphs_.at(node(handle).graph);
  drop_nested(node(handle).content, at);
  nodes_.erase(handle);
  owner.nodes.erase(handle);
  for (const Handle other : owner.nodes) nodes_.at(other).after.erase(handle);
}

void Graphs::add_edges(Handle graph, const std::vector<protocol::GraphEdge>& edges) {
  graphs_.at(graph);
  for (const protocol::GraphEdge& edge : edges) {
    member(graph, edge.from);
    if (edge.from == edge.to) fail(cudaErrorInvalidValue, "a node cannot depend on itself");
    if (!member(graph, edge.to).after.emplace(edge.from, Reason::graph).second) {
      fail(cudaErrorInvalidValue, "the graph has that dependency already");
    }
  }
}

void Graphs::remove_edges(Handle graph, const std::vector<protocol::GraphEdge>& edges) {
  graphs_.at(graph);
  for (const protocol::GraphEdge& edge : edges) {
    if (member(graph, edge.to).after.erase(edge.from) == 0) {
      fail(cudaErrorInvalidValue, "the graph has no such dependency");
    }
  }
}

Handle Graphs::clone(Handle graph, const Origin& origin, int depth) {
  check_depth(depth);
  const Graph& original = graphs_.at(graph);
  const Handle copy = graphs_.create(origin);
  std::map<Handle, Handle> twins;
  for (const Handle handle : original.nodes) twins[handle] = next_node_ += 16;
  for (const auto& [handle, twin] : twins) {
    journal_.check_count(nodes_.size(), "graph nodes", origin.at);
    const Node& source = nodes_.at(handle);
    Node cloned{source.content, copy, {}, handle};
    for (const auto& [from, reason] : source.after) cloned.after.emplace(twins.at(from), reason);
    adopt_nested(cloned.content, depth);
    nodes_.emplace(twin, std::move(cloned));
    graphs_.at(copy).nodes.insert(twin);
  }
  return copy;
}

void Graphs::destroy(Handle graph, const SourceLine& at) {
  std::vector<Handle> doomed{graph};
  while (!doomed.empty()) {
    const Handle next = doomed.back();
    doomed.pop_back();
    for (const Handle handle : std::exchange(graphs_.at(next).nodes, {})) {
      const Handle nested = nested_graph(nodes_.extract(handle).mapped().content.work);
      if (graphs_.find(nested)) doomed.push_back(nested);
    }
    graphs_.destroy(next, at);
  }
}

std::set<Handle> Graphs::ancestry(const Edges& nodes) const {
  std::set<Handle> reached;
  std::vector<const Edges*> unvisited{&nodes};
  while (!unvisited.empty()) {
    const Edges& edges = *unvisited.back();
    unvisited.pop_back();
    for (const auto& edge : edges) {
      const auto found = nodes_.find(edge.first);
      if (reached.insert(edge.first).second && found != nodes_.end()) unvisited.push_back(&found->second.after);
    }
  }
  return reached;
}

std::vector<Step> Graphs::steps_of(Handle graph, int depth) {
  check_depth(depth);
  const std::set<Handle>& members = graphs_.at(graph).nodes;
  std::map<Handle, std::size_t> unmet, places;
  std::map<Handle, std::vector<Handle>> successors;
  std::set<Handle> ready;
  for (const Handle handle : members) {
    const Edges& after = nodes_.at(handle).after;
    unmet[handle] = after.size();
    for (const auto& edge : after) successors[edge.first].push_back(handle);
    if (after.empty()) ready.insert(handle);
  }
  std::vector<Step> steps;
  while (!ready.empty()) {
    const Handle handle = ready.extract(ready.begin()).value();
    const Node& source = nodes_.at(handle);
    places[handle] = steps.size();
    Step& step = steps.emplace_back(Step{handle, source.content});
    for (const auto& [from, reason] : source.after) step.after.emplace_back(places.at(from), reason);
    if (const Handle nested = nested_graph(source.content.work)) step.nested = steps_of(nested, depth + 1);
    for (const Handle successor : successors[handle]) {
      if (--unmet[successor] == 0) ready.insert(successor);
    }
  }
  if (steps.size() != members.size()) fail(cudaErrorInvalidValue, "the graph's dependencies form a cycle");
  return steps;
}

Step& Graphs::step(Handle exec, Handle node) {
  Step* found = find_step(execs_.at(exec).steps, node);
  if (!found) fail(cudaErrorInvalidValue, "the node is not of the graph that was instantiated");
  return *found;
}

void Graphs::replace_step(Handle exec, Handle node, NodeWork content) {
  Step& current = step(exec, node);
  check_same_type(current.content.work, content.work);
  if (const Handle nested = nested_graph(content.work)) {
    std::vector<Step> steps = steps_of(nested);
    if (compare(current.nested, steps) != cudaGraphExecUpdateSuccess) {
      fail(cudaErrorInvalidValue, "the new child graph has another shape");
    }
    take_contents(current.nested, steps);
  }
  content.track = current.content.track;
  current.content = std::move(content);
}

cudaGraphExecUpdateResult Graphs::update(Handle exec, Handle graph) {
  std::vector<Step>& current = execs_.at(exec).steps;
  std::vector<Step> steps = steps_of(graph);
  const cudaGraphExecUpdateResult result = compare(current, steps);
  if (result == cudaGraphExecUpdateSuccess) take_contents(current, steps);
  return result;
}

}  // namespace cudalab::emulator
