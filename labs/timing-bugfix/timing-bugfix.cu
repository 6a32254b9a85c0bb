// The output is right, but both times are wrong. There are three bugs. README.md explains the lab.
#include <chrono>
#include <cstdio>

constexpr int kBlock = 256;

__global__ void square(const int* in, int* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

float solve(const int* in, int* out, int n) {
  const size_t bytes = n * sizeof(int);
  int* device;
  cudaMalloc(&device, bytes);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  const auto began = std::chrono::steady_clock::now();
  cudaEventRecord(start, stream);
  cudaMemcpyAsync(device, in, bytes, cudaMemcpyHostToDevice, stream);
  square<<<(n + kBlock - 1) / kBlock, kBlock, 0, stream>>>(device, device, n);
  cudaEventRecord(stop);
  cudaMemcpyAsync(out, device, bytes, cudaMemcpyDeviceToHost, stream);
  const std::chrono::duration<double, std::milli> whole = std::chrono::steady_clock::now() - began;
  cudaStreamSynchronize(stream);

  float kernel_ms = 0;
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&kernel_ms, start, stop);
  std::printf("kernel %.4f ms, round trip %.4f ms\n", kernel_ms, whole.count());

  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaStreamDestroy(stream);
  cudaFree(device);
  return kernel_ms;
}
