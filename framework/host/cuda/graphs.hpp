#pragma once

#include <cstddef>
#include <vector>

#include "framework/host/cuda/call.hpp"

namespace cudalab::host {

template <class Item, class Request>
std::vector<Item> list_of(Api& api, const Request& request) {
  return protocol::Reader(api.ask(request).payload).template take_all<Item>();
}

/// What the emulator says of a node.
struct DescribedNode {
  protocol::NodeDescription node;
  std::vector<std::byte> request;
};

DescribedNode describe_node(Api& api, cudaGraphNode_t node);

/// A program's array of nodes, as a payload. Edges of any but the plain kind are unsupported.
protocol::Bytes node_bytes(Api& api, const cudaGraphNode_t* nodes, const cudaGraphEdgeData* kinds, std::size_t count);

}  // namespace cudalab::host
