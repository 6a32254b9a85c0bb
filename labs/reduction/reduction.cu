#include <cuda_runtime.h>

constexpr int kThreads = 256;

__global__ void add_up(const int* in, int* sum, int n) {
  // TODO: add up the values inside each warp, and then inside the block. Then one atomicAdd for each block is enough.
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) atomicAdd(sum, in[i]);
}

// in and sum are in device memory.
void solve(const int* in, int* sum, int n) {
  cudaMemset(sum, 0, sizeof(int));
  add_up<<<(n + kThreads - 1) / kThreads, kThreads>>>(in, sum, n);
  cudaDeviceSynchronize();
}
