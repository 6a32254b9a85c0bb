// The calls that read a graph's nodes and edges, and those that change a graph after it was built.
#include <algorithm>
#include <vector>

#include "show.h"

__global__ void add(int* x, int by) { *x += by; }
void CUDART_CB count_call(void* calls) { ++*static_cast<int*>(calls); }

int *x, *result, calls;
cudaStream_t stream;

cudaGraphNodeParams adding(int* by, void** arguments) {
  arguments[0] = &x;
  arguments[1] = by;
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeKernel;
  parameters.kernel.func = (void*)add;
  parameters.kernel.gridDim = parameters.kernel.blockDim = dim3(1);
  parameters.kernel.kernelParams = arguments;
  return parameters;
}

cudaGraphNode_t add_adding_node(cudaGraph_t graph, std::vector<cudaGraphNode_t> after, int by) {
  void* arguments[2];
  cudaGraphNodeParams parameters = adding(&by, arguments);
  cudaGraphNode_t node = nullptr;
  MUST(cudaGraphAddNode(&node, graph, after.data(), NO_EDGE_DATA after.size(), &parameters));
  return node;
}

void run(const char* what, cudaGraphExec_t exec) {
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaStreamSynchronize(stream));
  printf("%s: %d\n", what, first_of(x));
}

void show_size(const char* what, cudaGraph_t graph) {
  size_t nodes = 0, roots = 0, edges = 0;
  MUST(cudaGraphGetNodes(graph, nullptr, &nodes));
  MUST(cudaGraphGetRootNodes(graph, nullptr, &roots));
  MUST(cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA &edges));
  printf("%s: %zu nodes, %zu roots, %zu edges\n", what, nodes, roots, edges);
}

void by_hand() {
  cudaGraph_t graph, child, other_child, clone;
  for (cudaGraph_t* each : {&graph, &child, &other_child}) MUST(cudaGraphCreate(each, 0));
  add_adding_node(child, {}, 100);
  add_adding_node(other_child, {}, 500);
  cudaEvent_t event, found_event = nullptr;
  MUST(cudaEventCreate(&event));

  cudaGraphNode_t fill, inner, copy, host, record, wait, found = nullptr;
  cudaMemsetParams zero{x, 0, 0, 4, 1, 1};
  cudaHostNodeParams counting{count_call, &calls};
  MUST(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &zero));
  const cudaGraphNode_t kernel = add_adding_node(graph, {fill}, 3);
  MUST(cudaGraphAddChildGraphNode(&inner, graph, &kernel, 1, child));
  MUST(cudaGraphAddMemcpyNode1D(&copy, graph, &inner, 1, result, x, 4, cudaMemcpyDeviceToHost));
  MUST(cudaGraphAddHostNode(&host, graph, &copy, 1, &counting));
  MUST(cudaGraphAddEventRecordNode(&record, graph, &copy, 1, event));
  MUST(cudaGraphAddEventWaitNode(&wait, graph, &record, 1, event));
  show_size("built", graph);

  size_t count = 1;
  MUST(cudaGraphNodeGetDependencies(kernel, &found, NO_EDGE_DATA &count));
  printf("the kernel follows %zu, the fill: %d\n", count, found == fill);
  cudaGraphNode_t followers[4];
  count = 4;
  MUST(cudaGraphNodeGetDependentNodes(copy, followers, NO_EDGE_DATA &count));
  printf("%zu follow the copy, the host node among them: %d\n", count, (int)std::count(followers, followers + 2, host));

  cudaMemsetParams read_fill{};
  cudaMemcpy3DParms read_copy{};
  cudaHostNodeParams read_host{};
  cudaGraph_t read_child;
  SHOW(cudaGraphMemsetNodeGetParams(fill, &read_fill));
  printf("fill: right place %d, %zu of %u bytes\n", read_fill.dst == x, read_fill.width, read_fill.elementSize);
  SHOW(cudaGraphMemcpyNodeGetParams(copy, &read_copy));
  printf("copy: right places %d, %zu bytes, kind %d\n", read_copy.srcPtr.ptr == x && read_copy.dstPtr.ptr == result,
         read_copy.extent.width, read_copy.kind);
  SHOW(cudaGraphHostNodeGetParams(host, &read_host));
  printf("host: right function and data %d\n", read_host.fn == count_call && read_host.userData == &calls);
  SHOW(cudaGraphHostNodeGetParams(fill, &read_host));
  MUST(cudaGraphEventRecordNodeGetEvent(record, &found_event));
  printf("records the event: %d\n", found_event == event);
  found_event = nullptr;
  MUST(cudaGraphEventWaitNodeGetEvent(wait, &found_event));
  printf("waits for the event: %d\n", found_event == event);
  MUST(cudaGraphChildGraphNodeGetGraph(inner, &read_child));
  show_size("child", read_child);

  SHOW(cudaGraphRemoveDependencies(graph, &record, &wait, NO_EDGE_DATA 1));
  SHOW(cudaGraphRemoveDependencies(graph, &record, &wait, NO_EDGE_DATA 1));
  show_size("without an edge", graph);
  SHOW(cudaGraphDestroyNode(wait));
  SHOW(cudaGraphDestroyNode(record));
  show_size("without two nodes", graph);

  MUST(cudaGraphClone(&clone, graph));
  SHOW(cudaGraphNodeFindInClone(&found, kernel, clone));
  int by = 20;
  void* arguments[2];
  cudaGraphNodeParams changed = adding(&by, arguments);
  SHOW(cudaGraphNodeSetParams(found, &changed));
  SHOW(cudaGraphNodeFindInClone(&found, kernel, child));

  cudaGraphExec_t exec, of_clone;
  unsigned long long flags = 99;
  SHOW(cudaGraphInstantiateWithFlags(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  MUST(cudaGraphExecGetFlags(exec, &flags));
  cudaGraphInstantiateParams how{};
  how.result_out = cudaGraphInstantiateError;
  SHOW(cudaGraphInstantiateWithParams(&of_clone, clone, &how));
  printf("flags %llu, result %d\n", flags, how.result_out);
  SHOW(cudaGraphUpload(exec, stream));
  run("as built", exec);
  run("the changed clone", of_clone);
  by = 7;
  SHOW(cudaGraphExecNodeSetParams(exec, kernel, &changed));
  run("another argument", exec);
  SHOW(cudaGraphExecChildGraphNodeSetParams(exec, inner, other_child));
  run("another child", exec);
  unsigned before = 9, after = 9;
  MUST(cudaGraphNodeGetEnabled(exec, kernel, &before));
  MUST(cudaGraphNodeSetEnabled(exec, kernel, 0));
  MUST(cudaGraphNodeGetEnabled(exec, kernel, &after));
  run("the kernel disabled", exec);
  printf("enabled %u then %u; copied %d; %d calls\n", before, after, *result, calls);

  for (cudaGraphExec_t each : {exec, of_clone}) MUST(cudaGraphExecDestroy(each));
  for (cudaGraph_t each : {graph, child, other_child, clone}) MUST(cudaGraphDestroy(each));
  MUST(cudaEventDestroy(event));
}

void by_capture() {
  cudaGraph_t graph, ended;
  cudaGraphExec_t exec;
  MUST(cudaMemset(x, 0, 4));
  MUST(cudaDeviceSynchronize());
  MUST(cudaGraphCreate(&graph, 0));
  const cudaGraphNode_t first = add_adding_node(graph, {}, 1);
  SHOW(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
  add<<<1, 1, 0, stream>>>(x, 10);

  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* last;
  size_t count;
  MUST(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, NO_EDGE_DATA &count));
  cudaGraphNode_t inserted = add_adding_node(graph, {last, last + count}, 100);
  SHOW(cudaStreamUpdateCaptureDependencies(stream, &inserted, NO_EDGE_DATA 1, cudaStreamSetCaptureDependencies));
  add<<<1, 1, 0, stream>>>(x, 1000);

  // In relaxed mode a thread may allocate during a capture.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  void* extra = nullptr;
  MUST(cudaThreadExchangeStreamCaptureMode(&mode));
  printf("mode was %d\n", mode);
  SHOW(cudaMalloc(&extra, 4));
  MUST(cudaThreadExchangeStreamCaptureMode(&mode));
  printf("mode was %d\n", mode);

  SHOW(cudaStreamEndCapture(stream, &ended));
  printf("the same graph: %d\n", ended == graph);
  show_size("captured", graph);
  MUST(cudaGraphInstantiateWithFlags(&exec, graph, 0));
  run("captured", exec);
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaGraphDestroy(graph));
  MUST(cudaFree(extra));
}

int main() {
  MUST(cudaMalloc(&x, 4));
  MUST(cudaMallocHost(&result, 4));
  MUST(cudaStreamCreate(&stream));
  by_hand();
  by_capture();
  MUST(cudaStreamDestroy(stream));
  MUST(cudaFreeHost(result));
  MUST(cudaFree(x));
}
