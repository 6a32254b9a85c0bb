#include <cuda_runtime.h>

constexpr int kRadius = 8;
constexpr int kThreads = 256;

__global__ void window_sums(const int* in, int* out, int n) {
  // TODO: copy the block's inputs and their halo into shared memory, and compute the sums from there.
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= n) return;
  int sum = 0;
  for (int j = i - kRadius; j <= i + kRadius; ++j) {
    if (j >= 0 && j < n) sum += in[j];
  }
  out[i] = sum;
}

// Both arrays are in device memory.
void solve(const int* in, int* out, int n) {
  window_sums<<<(n + kThreads - 1) / kThreads, kThreads>>>(in, out, n);
  cudaDeviceSynchronize();
}
