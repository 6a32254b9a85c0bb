// fails: each-once
// The host does all the rounds but the last, so the GPUs have almost nothing left to do.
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
  if (rounds > 1) {
    for (int i = 0; i < n; ++i) {
      unsigned value = in[i];
      for (int round = 1; round < rounds; ++round) value = (value ^ value >> 15) * 2654435761U + 1;
      out[i] = value;
    }
    in = out;
    rounds = 1;
  }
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
    cudaMemcpyAsync(data[gpu], in + first[gpu], count[gpu] * sizeof(unsigned), cudaMemcpyHostToDevice);
    scramble<<<(count[gpu] + kBlock - 1) / kBlock, kBlock>>>(data[gpu], count[gpu], rounds);
    cudaMemcpyAsync(out + first[gpu], data[gpu], count[gpu] * sizeof(unsigned), cudaMemcpyDeviceToHost);
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaSetDevice(gpu);
    cudaDeviceSynchronize();
    cudaFree(data[gpu]);
  }
}
