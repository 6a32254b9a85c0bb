#include <array>
#include <fstream>

#include "framework/host/cuda/graphs.hpp"

namespace cudalab::host {
namespace {

std::string label_of(const DescribedNode& described) {
  constexpr std::array kTypes{"KERNEL", "MEMCPY", "MEMSET", "HOST", "GRAPH", "EMPTY", "EVENT_WAIT", "EVENT_RECORD"};
  const auto type = static_cast<std::size_t>(described.node.type);
  return type < kTypes.size() ? kTypes.at(type) : "MEMORY";
}

}  // namespace

/// Draws the nodes by type, and the edges. The flags, which ask for more detail, are ignored.
extern "C" cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return Api::run(__func__, [&](Api& api) {
    std::string text = "digraph dot {\n";
    for (const protocol::Handle node : list_of<protocol::Handle>(api, protocol::ListNodes{number(graph)})) {
      const std::string label = label_of(describe_node(api, static_cast<cudaGraphNode_t>(pointer(node))));
      text.append("  ").append(std::to_string(node)).append(" [label=\"").append(label).append("\"];\n");
    }
    for (const protocol::GraphEdge& edge : list_of<protocol::GraphEdge>(api, protocol::ListEdges{number(graph)})) {
      text.append("  ").append(std::to_string(edge.from)).append(" -> ").append(std::to_string(edge.to)).append(";\n");
    }
    api.check(static_cast<bool>(std::ofstream(&api.at(path)) << text << "}\n"), "the file cannot be written");
  });
}

}  // namespace cudalab::host
