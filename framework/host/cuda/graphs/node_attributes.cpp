#include <map>
#include <mutex>

#include "framework/host/cuda/graphs/graphs.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

/// Hints about priority and caches, which a program can read back and which change nothing here.
struct NodeHints {
  std::mutex mutex;
  std::map<cudaGraphNode_t, std::map<cudaKernelNodeAttrID, cudaKernelNodeAttrValue>> values;
};

template <class Use>
cudaError_t with_node_hints(std::string_view name, std::initializer_list<cudaGraphNode_t> nodes, Use use) {
  return Api::run(name, [&](Api& api) {
    for (cudaGraphNode_t node : nodes) node_of_type(api, node, cudaGraphNodeTypeKernel);
    auto& hints = never_destroyed<NodeHints>();
    const std::lock_guard held(hints.mutex);
    use(api, hints.values);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  if (value && attribute == cudaLaunchAttributeCooperative && value->cooperative != 0) {
    unsupported("making a kernel node cooperative by an attribute");
  }
  if (attribute == cudaLaunchAttributeClusterDimension) unsupported("thread block clusters");
  return with_node_hints(__func__, {node}, [&](Api& api, auto& all) { all[node][attribute] = api.at(value); });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return with_node_hints(__func__, {node}, [&](Api& api, auto& all) { api.at(value) = all[node][attribute]; });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return with_node_hints(__func__, {to, from}, [&](Api&, auto& all) { all[to] = all[from]; });
}
}

}  // namespace cudalab::host
