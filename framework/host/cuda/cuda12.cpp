// What CUDA 12 has and CUDA 13 has removed or reshaped, in terms of the newer forms.
#include "framework/host/cuda/call.hpp"

#if CUDART_VERSION < 13000

namespace cudalab::host {
namespace {

cudaMemLocation location_of(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

}  // namespace

extern "C" {

cudaError_t cudaThreadSynchronize() { return forward(__func__, protocol::WaitForDevice{}); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, std::size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetLimit(std::size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) { return cudaDeviceSetCacheConfig(preference); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) { return cudaDeviceGetCacheConfig(preference); }

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return cudaEventElapsedTime(milliseconds, start, stop);
}

cudaError_t cudaMemPrefetchAsync(const void* address, std::size_t size, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync_v2(address, size, location_of(device), 0, stream);
}

cudaError_t cudaMemAdvise(const void* address, std::size_t size, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise_v2(address, size, advice, location_of(device));
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                        cudaGraph_t* graph, const cudaGraphNode_t** after, std::size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after, std::size_t count,
                                                unsigned flags) {
  return cudaStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, flags);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, std::size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, std::size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, std::size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     std::size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        std::size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,
                             cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

// NVTX before version 3 is a library; the newer one is all in headers, and does nothing with no profiler attached.
int nvtxRangePushA(const char* /*name*/) { return 0; }
int nvtxRangePushEx(const void* /*attributes*/) { return 0; }
int nvtxRangePop() { return 0; }
std::uint64_t nvtxRangeStartA(const char* /*name*/) { return 0; }
std::uint64_t nvtxRangeStartEx(const void* /*attributes*/) { return 0; }
void nvtxRangeEnd(std::uint64_t /*range*/) {}
void nvtxMarkA(const char* /*name*/) {}
void nvtxMarkEx(const void* /*attributes*/) {}
void nvtxNameOsThreadA(std::uint32_t /*thread*/, const char* /*name*/) {}
void nvtxNameCudaStreamA(cudaStream_t /*stream*/, const char* /*name*/) {}
void nvtxNameCudaEventA(cudaEvent_t /*event*/, const char* /*name*/) {}
}

}  // namespace cudalab::host

#endif
