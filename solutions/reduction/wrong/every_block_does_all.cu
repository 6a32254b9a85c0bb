// fails: no-repeats
// Each of the two blocks adds up the whole array, and stores the same sum.
#include <cuda_runtime.h>

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

// Lane 0 gets the total.
__device__ int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void add_up(const int* in, int* sum, int n) {
  __shared__ int warp_totals[kWarps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int total = 0;
  for (int i = threadIdx.x; i < n; i += kThreads) total += in[i];

  total = warp_sum(total);
  if (lane == 0) warp_totals[warp] = total;
  __syncthreads();

  if (warp != 0) return;
  total = warp_sum(lane < kWarps ? warp_totals[lane] : 0);
  if (lane == 0) *sum = total;
}

void solve(const int* in, int* sum, int n) {
  add_up<<<2, kThreads>>>(in, sum, n);
  cudaDeviceSynchronize();
}
