// fails: output
// The warps' totals are kept as floats, which round large integers.
#include <cuda_runtime.h>

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr int kElementsPerBlock = 8 * kThreads;

// Lane 0 gets the total.
__device__ int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void add_up(const int* in, int* sum, int n) {
  __shared__ float warp_totals[kWarps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int total = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) total += in[i];

  total = warp_sum(total);
  if (lane == 0) warp_totals[warp] = total;
  __syncthreads();

  if (warp != 0) return;
  total = warp_sum(lane < kWarps ? warp_totals[lane] : 0);
  if (lane == 0) atomicAdd(sum, total);
}

void solve(const int* in, int* sum, int n) {
  cudaMemset(sum, 0, sizeof(int));
  add_up<<<(n + kElementsPerBlock - 1) / kElementsPerBlock, kThreads>>>(in, sum, n);
  cudaDeviceSynchronize();
}
