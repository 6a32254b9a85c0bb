// fails: few-atomics
// The stub without its atomic.
#include <cuda_runtime.h>

constexpr int kBins = 16;
constexpr int kThreads = 256;

__global__ void count(const unsigned char* pixels, unsigned int* bins, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) ++bins[pixels[i] / 16];
}

// Both arrays are in device memory.
void solve(const unsigned char* pixels, unsigned int* bins, int n) {
  cudaMemset(bins, 0, kBins * sizeof(unsigned int));
  count<<<(n + kThreads - 1) / kThreads, kThreads>>>(pixels, bins, n);
  cudaDeviceSynchronize();
}
