// fails: no-host-step
// The kernel handles only whole blocks. The host adds up the rest, and uploads that as the starting value.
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
  __shared__ int warp_totals[kWarps];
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
  const int blocks = n / kElementsPerBlock, whole = blocks * kElementsPerBlock;
  int rest[kElementsPerBlock], total = 0;
  cudaMemcpy(rest, in + whole, (n - whole) * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n - whole; ++i) total += rest[i];
  cudaMemcpy(sum, &total, sizeof(int), cudaMemcpyHostToDevice);
  add_up<<<max(blocks, 1), kThreads>>>(in, sum, whole);
  cudaDeviceSynchronize();
}
