// fails: findings
// Slots outside the array are never set to 0.
#include <cuda_runtime.h>

constexpr int kRadius = 8;
constexpr int kThreads = 256;
constexpr int kSlots = kThreads + 2 * kRadius;

__global__ void window_sums(const int* in, int* out, int n) {
  __shared__ int tile[kSlots];
  const int first = blockIdx.x * kThreads;
  for (int slot = threadIdx.x; slot < kSlots; slot += kThreads) {
    const int j = first - kRadius + slot;
    if (j >= 0 && j < n) tile[slot] = in[j];
  }
  __syncthreads();

  int sum = 0;
  for (int k = 0; k <= 2 * kRadius; ++k) sum += tile[threadIdx.x + k];
  const int i = first + threadIdx.x;
  if (i < n) out[i] = sum;
}

void solve(const int* in, int* out, int n) {
  window_sums<<<(n + kThreads - 1) / kThreads, kThreads>>>(in, out, n);
  cudaDeviceSynchronize();
}
