// The output is right, but most of the time is spent on launching. README.md explains graphs.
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

  // TODO: capture one step as a graph before the loop, and launch that graph inside the loop.
  for (int turn = 0; turn < steps; ++turn) {
    gather<<<blocks, kBlock, 0, stream>>>(cells, sums, n);
    update<<<blocks, kBlock, 0, stream>>>(sums, cells, n);
  }
  cudaStreamSynchronize(stream);

  cudaStreamDestroy(stream);
  cudaFree(sums);
}
