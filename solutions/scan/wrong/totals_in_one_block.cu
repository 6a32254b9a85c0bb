// fails: output
// It works until there are more totals than a block has threads.
#include <cuda_runtime.h>

constexpr int kThreads = 1024;
constexpr int kWarps = kThreads / 32;

__device__ int warp_scan(int value, int lane) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

__global__ void scan_blocks(const int* in, int* out, int* block_totals, int n) {
  __shared__ int warp_totals[kWarps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int i = blockIdx.x * kThreads + threadIdx.x;
  int total = warp_scan(i < n ? in[i] : 0, lane);
  if (lane == 31) warp_totals[warp] = total;
  __syncthreads();

  for (int earlier = 0; earlier < warp; ++earlier) total += warp_totals[earlier];
  if (i < n) out[i] = total;
  if (threadIdx.x == kThreads - 1) block_totals[blockIdx.x] = total;
}

__global__ void add_earlier_blocks(int* out, const int* totals, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

void solve(const int* in, int* out, int n) {
  const int blocks = (n + kThreads - 1) / kThreads;
  int* totals;
  cudaMalloc(&totals, (blocks + 1) * sizeof(int));
  scan_blocks<<<blocks, kThreads>>>(in, out, totals, n);
  if (blocks > 1) {
    scan_blocks<<<1, kThreads>>>(totals, totals, totals + blocks, blocks);
    add_earlier_blocks<<<blocks, kThreads>>>(out, totals, n);
  }
  cudaDeviceSynchronize();
  cudaFree(totals);
}
