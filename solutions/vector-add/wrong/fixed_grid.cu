// fails: output
// The grid is always 1024 blocks of 1024 threads, which is too few for a long vector.
#include <cuda_runtime.h>

constexpr int kThreads = 1024;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, int n) {
  const size_t bytes = n * sizeof(float);
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, bytes);
  cudaMalloc(&d_b, bytes);
  cudaMalloc(&d_c, bytes);
  cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);

  const int blocks = 1024;
  add<<<blocks, kThreads>>>(d_a, d_b, d_c, n);

  cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);  // Waits for the kernel.
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
}
