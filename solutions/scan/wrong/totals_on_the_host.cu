// fails: no-host-step
// The host scans the blocks' totals, in managed memory.
#include <cuda_runtime.h>

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

__device__ int warp_scan(int value, int lane) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

// Each thread reads and writes only its own element, so in and out may be the same array.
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
  cudaMallocManaged(&totals, blocks * sizeof(int));
  scan_blocks<<<blocks, kThreads>>>(in, out, totals, n);
  if (blocks > 1) {
    cudaDeviceSynchronize();
    for (int block = 1; block < blocks; ++block) totals[block] += totals[block - 1];
    add_earlier_blocks<<<blocks, kThreads>>>(out, totals, n);
  }
  cudaDeviceSynchronize();
  cudaFree(totals);
}
