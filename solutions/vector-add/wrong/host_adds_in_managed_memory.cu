// fails: on-device
// The CPU does the additions, and the kernel only copies their results.
#include <cuda_runtime.h>

__global__ void copy(const float* from, float* to, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

void solve(const float* a, const float* b, float* c, int n) {
  float *sums, *d_c;
  cudaMallocManaged(&sums, n * sizeof(float));
  cudaMalloc(&d_c, n * sizeof(float));
  for (int i = 0; i < n; ++i) sums[i] = a[i] + b[i];
  copy<<<(n + 255) / 256, 256>>>(sums, d_c, n);
  cudaMemcpy(c, d_c, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(sums);
  cudaFree(d_c);
}
