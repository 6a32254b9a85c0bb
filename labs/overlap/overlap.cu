// This gives the right output, but it does one thing at a time. Make it overlap. README.md explains how.
#include <algorithm>

constexpr int kBlock = 256;

__global__ void add(const int* a, const int* b, int* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

void solve(const int* a, const int* b, int* c, int n, int chunk) {
  // TODO: use several streams, each with its own buffers.
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, chunk * sizeof(int));
  cudaMalloc(&d_b, chunk * sizeof(int));
  cudaMalloc(&d_c, chunk * sizeof(int));

  for (int first = 0; first < n; first += chunk) {
    const int count = std::min(chunk, n - first);
    const size_t bytes = count * sizeof(int);
    cudaMemcpyAsync(d_a, a + first, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(d_b, b + first, bytes, cudaMemcpyHostToDevice, stream);
    add<<<(count + kBlock - 1) / kBlock, kBlock, 0, stream>>>(d_a, d_b, d_c, count);
    cudaMemcpyAsync(c + first, d_c, bytes, cudaMemcpyDeviceToHost, stream);
  }

  cudaStreamSynchronize(stream);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  cudaStreamDestroy(stream);
}
