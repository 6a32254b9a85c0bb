#include <map>
#include <mutex>

#include "framework/host/cuda/graphs/graphs.hpp"
#include "framework/host/never_destroyed.hpp"

namespace cudalab::host {
namespace {

/// The arrays that `phGraph_out` points to, by their node.
struct ConditionalBodies {
  std::mutex mutex;
  std::map<Handle, std::vector<cudaGraph_t>> arrays;
};

}  // namespace

Handle submit_conditional_node(Api& api, protocol::Target target, cudaConditionalNodeParams& parameters) {
  const Answer answer = api.ask(protocol::Branch{target, parameters.handle, parameters.type, parameters.size});
  auto& bodies = never_destroyed<ConditionalBodies>();
  const std::lock_guard held(bodies.mutex);
  std::vector<cudaGraph_t>& array = bodies.arrays[answer.reply.value];
  array = protocol::Reader(answer.payload).take_all<cudaGraph_t>();
  parameters.phGraph_out = array.data();
  return answer.reply.value;
}

extern "C" cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                        unsigned initial, unsigned flags) {
  return Api::run(__func__, [&](Api& api) {
    api.check(flags <= cudaGraphCondAssignDefault, "the flags must be 0 or cudaGraphCondAssignDefault");
    cudaGraphConditionalHandle& result = api.at(handle);
    result = api.value(protocol::CreateCondition{number(graph), initial, flags});
  });
}

}  // namespace cudalab::host
