// fails: copies-together
// The kernels can run together, but cudaMemcpy makes the copies take turns. It is no faster than one GPU.
#include <cuda_runtime.h>

constexpr int kBlock = 256;

__global__ void scramble(unsigned* data, int n, int rounds) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  if (i >= n) return;
  unsigned value = data[i];
  for (int round = 0; round < rounds; ++round) value = (value ^ value >> 15) * 2654435761U + 1;
  data[i] = value;
}

void solve(const unsigned* in, unsigned* out, int n, int rounds) {
  const int half = (n + 1) / 2;
  const int first[2] = {0, half}, count[2] = {half, n - half};
  unsigned* data[2] = {};
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaSetDevice(gpu);
    if (count[gpu]) cudaMalloc(&data[gpu], count[gpu] * sizeof(unsigned));
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    if (count[gpu] == 0) continue;
    cudaSetDevice(gpu);
    cudaMemcpy(data[gpu], in + first[gpu], count[gpu] * sizeof(unsigned), cudaMemcpyHostToDevice);
    scramble<<<(count[gpu] + kBlock - 1) / kBlock, kBlock>>>(data[gpu], count[gpu], rounds);
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    if (count[gpu] == 0) continue;
    cudaSetDevice(gpu);
    cudaMemcpy(out + first[gpu], data[gpu], count[gpu] * sizeof(unsigned), cudaMemcpyDeviceToHost);
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaSetDevice(gpu);
    cudaDeviceSynchronize();
    cudaFree(data[gpu]);
  }
}
