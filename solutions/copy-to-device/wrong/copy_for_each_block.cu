// fails: few-copies
// The upload is a loop that copies the 256 sides of one block at a time.
#include <cuda_runtime.h>

__global__ void cube(const int* sides, long long* volumes, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const long long side = sides[i];
  volumes[i] = side * side * side;
}

void solve(const int* sides, long long* volumes, int n) {
  int* d_sides = nullptr;
  long long* d_volumes = nullptr;
  cudaMalloc(&d_sides, n * sizeof(int));
  cudaMalloc(&d_volumes, n * sizeof(long long));
  for (int i = 0; i < n; i += 256) {
    cudaMemcpy(d_sides + i, sides + i, min(256, n - i) * sizeof(int), cudaMemcpyHostToDevice);
  }

  cube<<<(n + 255) / 256, 256>>>(d_sides, d_volumes, n);

  cudaMemcpy(volumes, d_volumes, n * sizeof(long long), cudaMemcpyDeviceToHost);  // Waits for the kernel.
  cudaFree(d_sides);
  cudaFree(d_volumes);
}
