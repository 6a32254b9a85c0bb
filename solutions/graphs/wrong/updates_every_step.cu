// fails: once
// There is only one executable graph, but every step captures a new graph to update it with.
constexpr int kBlock = 256;

__global__ void gather(const int* cells, int* sums, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sums[i] = cells[i] + cells[(i + 1) % n];
}

__global__ void update(const int* sums, int* cells, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cells[i] = (3 * sums[i] + 1) % 1000003;
}

void solve(int* cells, int n, int steps) {
  const int blocks = (n + kBlock - 1) / kBlock;
  int* sums;
  cudaMalloc(&sums, n * sizeof(int));
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  cudaGraphExec_t step = nullptr;
  for (int turn = 0; turn < steps; ++turn) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    gather<<<blocks, kBlock, 0, stream>>>(cells, sums, n);
    update<<<blocks, kBlock, 0, stream>>>(sums, cells, n);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExecUpdateResultInfo result;
    if (turn == 0) cudaGraphInstantiate(&step, graph, 0);
    if (turn > 0) cudaGraphExecUpdate(step, graph, &result);
    cudaGraphLaunch(step, stream);
    cudaGraphDestroy(graph);
  }
  cudaStreamSynchronize(stream);

  cudaGraphExecDestroy(step);
  cudaStreamDestroy(stream);
  cudaFree(sums);
}
