#pragma once

#include <cstdio>
#include <initializer_list>

using Kernel = void (*)(int* data, int* out);

constexpr int kBlocks = 4, kThreads = 128, kCount = 2048, kDynamicSharedBytes = 2 * kThreads * sizeof(int);

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Runs each kernel with data[i] = i + 1, and with all of `out` set to 0.
inline int run_kernels(std::initializer_list<Kernel> kernels) {
  int values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i + 1;
  int *data, *out;
  cudaMalloc(&data, sizeof values);
  cudaMalloc(&out, sizeof values);
  for (const Kernel kernel : kernels) {
    cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, sizeof values);
    kernel<<<kBlocks, kThreads, kDynamicSharedBytes>>>(data, out);
  }
  std::printf("%zu kernels\n", kernels.size());
  cudaFree(data);
  return cudaFree(out) == cudaSuccess ? 0 : 1;
}
