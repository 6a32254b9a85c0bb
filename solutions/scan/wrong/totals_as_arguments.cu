// fails: no-host-step
// The host adds up the blocks' totals, and passes each result to a launch of its own.
#include <cuda_runtime.h>

#include <vector>

constexpr int kThreads = 1024;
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

__global__ void add_offset(int* out, int offset, int count) {
  if (threadIdx.x < count) out[threadIdx.x] += offset;
}

void solve(const int* in, int* out, int n) {
  const int blocks = (n + kThreads - 1) / kThreads;
  int* totals;
  cudaMalloc(&totals, blocks * sizeof(int));
  scan_blocks<<<blocks, kThreads>>>(in, out, totals, n);
  std::vector<int> seen(blocks);
  cudaMemcpy(seen.data(), totals, blocks * sizeof(int), cudaMemcpyDeviceToHost);
  for (int block = 1, offset = 0; block < blocks; ++block) {
    offset += seen[block - 1];
    add_offset<<<1, kThreads>>>(out + block * kThreads, offset, n - block * kThreads);
  }
  cudaDeviceSynchronize();
  cudaFree(totals);
}
