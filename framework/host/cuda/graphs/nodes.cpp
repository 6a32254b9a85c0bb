#include <map>
#include <mutex>

#include "framework/host/cuda/graphs/graphs.hpp"
#include "framework/host/cuda/symbols.hpp"
#include "framework/host/cuda/work.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

using protocol::Target;

// The work of each kind of node, as a function that gives it to a target.

template <class Parameters>
auto kernel_work(const Parameters* parameters) {
  return [=](Api& api, Target target) {
    const Parameters& given = api.at(parameters);
    if (given.extra) unsupported("a kernel node's `extra` arguments");
    return submit_launch(api, target, given.func, {given.gridDim, given.blockDim, given.sharedMemBytes},
                         given.kernelParams);
  };
}

auto volume_work(const cudaMemcpy3DParms* parameters) {
  return [=](Api& api, Target target) { return submit_copy(api, target, volume_copy(api, parameters)); };
}

auto linear_work(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return [=](Api& api, Target target) { return submit_copy(api, target, linear_copy(to, from, size, kind)); };
}

auto to_variable_work(const void* symbol, const void* from, std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  return [=](Api& api, Target target) {
    return submit_copy(api, target, copy_to_variable(api, symbol, from, size, offset, kind));
  };
}

auto from_variable_work(void* to, const void* symbol, std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  return [=](Api& api, Target target) {
    return submit_copy(api, target, copy_from_variable(api, to, symbol, size, offset, kind));
  };
}

template <class Parameters>
auto fill_work(const Parameters* parameters) {
  return [=](Api& api, Target target) {
    const Parameters& given = api.at(parameters);
    return api.value(protocol::Fill{target,
                                    {number(given.dst), given.height > 1 ? given.pitch : 0},
                                    {given.width * given.elementSize, given.height},
                                    given.value,
                                    given.elementSize});
  };
}

template <class Parameters>
auto host_work(const Parameters* parameters) {
  return [=](Api& api, Target target) {
    const Parameters& given = api.at(parameters);
    return submit_host_function(api, target, given.fn, given.userData);
  };
}

template <class Request>
auto handle_work(const void* handle) {
  return [=](Api& api, Target target) { return api.value(Request{target, number(handle)}); };
}

auto child_work(cudaGraph_t child, bool moves = false) {
  return [=](Api& api, Target target) {
    api.check(child != nullptr, "the child graph is null");
    return api.value(protocol::Nest{target, number(child), moves});
  };
}

auto any_work(cudaGraphNodeParams* parameters) {
  return [=](Api& api, Target target) -> Handle {
    cudaGraphNodeParams& given = api.at(parameters);
    switch (given.type) {
      case cudaGraphNodeTypeKernel:
        return kernel_work(&given.kernel)(api, target);
      case cudaGraphNodeTypeMemcpy:
        return volume_work(&given.memcpy.copyParams)(api, target);
      case cudaGraphNodeTypeMemset:
        return fill_work(&given.memset)(api, target);
      case cudaGraphNodeTypeHost:
        return host_work(&given.host)(api, target);
      case cudaGraphNodeTypeGraph:
#if CUDART_VERSION >= 12090
        return child_work(given.graph.graph, given.graph.ownership == cudaGraphChildGraphOwnershipMove)(api, target);
#else
        return child_work(given.graph.graph)(api, target);
#endif
      case cudaGraphNodeTypeEmpty:
        return api.value(protocol::Nest{target});
      case cudaGraphNodeTypeWaitEvent:
        return handle_work<protocol::WaitEvent>(given.eventWait.event)(api, target);
      case cudaGraphNodeTypeEventRecord:
        return handle_work<protocol::RecordEvent>(given.eventRecord.event)(api, target);
      case cudaGraphNodeTypeMemAlloc:
        return submit_allocation_node(api, target, given.alloc);
      case cudaGraphNodeTypeMemFree:
        return api.value(protocol::FreeInGraph{target, number(given.free.dptr)});
      case cudaGraphNodeTypeConditional:
        return submit_conditional_node(api, target, given.conditional);
      default:
        unsupported("semaphore nodes in a graph");
    }
  };
}

template <class Work>
cudaError_t add_node(std::string_view name, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                     std::size_t count, Work work, const cudaGraphEdgeData* kinds = nullptr) {
  return Api::run(name, [&](Api& api) {
    api.at(node);
    // `node` may be one of `after`, so those are read first.
    const auto earlier = protocol::Reader(node_bytes(api, after, kinds, count)).take_all<Handle>();
    const Handle added = work(api, Target{Target::new_node, number(graph)});
    std::vector<protocol::GraphEdge> edges;
    edges.reserve(earlier.size());
    for (const Handle from : earlier) edges.push_back({from, added});
    try {
      if (!edges.empty()) api.ask(protocol::EditEdges{number(graph)}, std::as_bytes(std::span(edges)));
    } catch (const ApiFailure&) {
      api.ask(protocol::Destroy{protocol::Destroy::rejected_node, added});
      throw;
    }
    *node = pointer<cudaGraphNode_t>(added);
  });
}

template <class Work>
cudaError_t set_node(std::string_view name, cudaGraphNode_t node, Work work) {
  return Api::run(name, [&](Api& api) { work(api, Target{Target::graph_node, 0, number(node)}); });
}

template <class Work>
cudaError_t set_exec_node(std::string_view name, cudaGraphExec_t exec, cudaGraphNode_t node, Work work) {
  return Api::run(name, [&](Api& api) { work(api, Target{Target::exec_node, number(exec), number(node)}); });
}

template <class Request>
Request request_of(Api& api, cudaGraphNode_t node, cudaGraphNodeType type) {
  return protocol::Reader(node_of_type(api, node, type).request).take<Request>();
}

/// The arguments that cudaGraphKernelNodeGetParams points to, which belong to their node.
struct NodeArguments {
  struct Copy {
    std::vector<std::byte> bytes;
    std::vector<void*> pointers;
  };

  std::mutex mutex;
  std::map<cudaGraphNode_t, Copy> copies;
};

void** keep_arguments(cudaGraphNode_t node, const KnownKernel& kernel, protocol::Bytes parameters) {
  auto& arguments = never_destroyed<NodeArguments>();
  const std::lock_guard held(arguments.mutex);
  NodeArguments::Copy& copy = arguments.copies[node];
  copy.bytes.assign(parameters.begin(), parameters.end());
  copy.pointers.clear();
  for (const protocol::ParameterSlot& slot : kernel.parameters) copy.pointers.push_back(&copy.bytes[slot.offset]);
  return copy.pointers.data();
}

cudaPitchedPtr pitched_pointer(const protocol::Region& region, const protocol::Extent& extent) {
  const std::size_t pitch = region.pitch != 0 ? region.pitch : extent.width;
  return {pointer(region.address), pitch, extent.width,
          region.slice_pitch != 0 && pitch != 0 ? region.slice_pitch / pitch : extent.height};
}

}  // namespace

cudaError_t add_any_node(std::string_view name, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                         std::size_t count, cudaGraphNodeParams& parameters) {
  return add_node(name, node, graph, after, count, any_work(&parameters));
}

/// Defines the functions that add a node, change it, and change it in an executable graph.
#define CUDALAB_UNPACK(...) __VA_ARGS__
#define CUDALAB_NODE_FUNCTIONS(add, set, set_in_exec, parameters, work)                                       \
  cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,  \
                  CUDALAB_UNPACK parameters) {                                                                \
    return add_node(__func__, node, graph, after, count, work);                                               \
  }                                                                                                           \
  cudaError_t set(cudaGraphNode_t node, CUDALAB_UNPACK parameters) { return set_node(__func__, node, work); } \
  cudaError_t set_in_exec(cudaGraphExec_t exec, cudaGraphNode_t node, CUDALAB_UNPACK parameters) {            \
    return set_exec_node(__func__, exec, node, work);                                                         \
  }

extern "C" {

CUDALAB_NODE_FUNCTIONS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
                       (const cudaKernelNodeParams* given), kernel_work(given))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
                       (const cudaMemcpy3DParms* given), volume_work(given))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
                       (void* to, const void* from, std::size_t size, cudaMemcpyKind kind),
                       linear_work(to, from, size, kind))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
                       cudaGraphExecMemcpyNodeSetParamsToSymbol,
                       (const void* symbol, const void* from, std::size_t size, std::size_t offset,
                        cudaMemcpyKind kind),
                       to_variable_work(symbol, from, size, offset, kind))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
                       cudaGraphExecMemcpyNodeSetParamsFromSymbol,
                       (void* to, const void* symbol, std::size_t size, std::size_t offset, cudaMemcpyKind kind),
                       from_variable_work(to, symbol, size, offset, kind))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
                       (const cudaMemsetParams* given), fill_work(given))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
                       (const cudaHostNodeParams* given), host_work(given))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
                       cudaGraphExecEventRecordNodeSetEvent, (cudaEvent_t event),
                       handle_work<protocol::RecordEvent>(event))
CUDALAB_NODE_FUNCTIONS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
                       (cudaEvent_t event), handle_work<protocol::WaitEvent>(event))
#undef CUDALAB_NODE_FUNCTIONS
#undef CUDALAB_UNPACK

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  std::size_t count) {
  return add_node(__func__, node, graph, after, count, handle_work<protocol::Nest>(nullptr));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       std::size_t count, cudaGraph_t child) {
  return add_node(__func__, node, graph, after, count, child_work(child));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
  return set_exec_node(__func__, exec, node, child_work(child));
}

cudaError_t CUDALAB_NEWEST(cudaGraphAddNode, _v2)(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* after, const cudaGraphEdgeData* kinds,
                                                  std::size_t count, cudaGraphNodeParams* given) {
  return add_node(__func__, node, graph, after, count, any_work(given), kinds);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return set_node(__func__, node, any_work(given));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return set_exec_node(__func__, exec, node, any_work(given));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return Api::run(__func__,
                  [&](Api& api) { api.at(type) = static_cast<cudaGraphNodeType>(describe_node(api, node).node.type); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return Api::run(__func__, [&](Api& api) {
    const DescribedNode described = node_of_type(api, node, cudaGraphNodeTypeKernel);
    if (described.request.empty()) unsupported("cudaGraphKernelNodeGetParams for the node of a library call");
    protocol::Reader reader(described.request);
    const auto launch = reader.take<protocol::Launch>();
    api.at(parameters) = {pointer(launch.function),
                          {launch.grid.x, launch.grid.y, launch.grid.z},
                          {launch.block.x, launch.block.y, launch.block.z},
                          static_cast<unsigned>(launch.dynamic_shared_bytes),
                          keep_arguments(node, find_kernel(api, pointer(launch.function)), reader.rest()),
                          nullptr};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return Api::run(__func__, [&](Api& api) {
    const auto copy = request_of<protocol::Copy>(api, node, cudaGraphNodeTypeMemcpy);
    cudaMemcpy3DParms& result = api.at(parameters) = {};
    result.srcPtr = pitched_pointer(copy.from, copy.extent);
    result.dstPtr = pitched_pointer(copy.to, copy.extent);
    result.extent = {copy.extent.width, copy.extent.height, copy.extent.depth};
    result.kind = static_cast<cudaMemcpyKind>(copy.direction);
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return Api::run(__func__, [&](Api& api) {
    const auto fill = request_of<protocol::Fill>(api, node, cudaGraphNodeTypeMemset);
    api.at(parameters) = {
        pointer(fill.to.address), fill.to.pitch, fill.value, fill.element_bytes, fill.extent.width / fill.element_bytes,
        fill.extent.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return Api::run(__func__, [&](Api& api) {
    const protocol::Job job = request_of<protocol::RunOnHost>(api, node, cudaGraphNodeTypeHost).job;
    api.at(parameters) = {pointer<cudaHostFn_t>(job.function), pointer(job.argument)};
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return Api::run(__func__, [&](Api& api) {
    api.at(event) =
        pointer<cudaEvent_t>(request_of<protocol::RecordEvent>(api, node, cudaGraphNodeTypeEventRecord).event);
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return Api::run(__func__, [&](Api& api) {
    api.at(event) = pointer<cudaEvent_t>(request_of<protocol::WaitEvent>(api, node, cudaGraphNodeTypeWaitEvent).event);
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return Api::run(__func__, [&](Api& api) {
    api.at(child) = pointer<cudaGraph_t>(node_of_type(api, node, cudaGraphNodeTypeGraph).node.child);
  });
}
}

}  // namespace cudalab::host
