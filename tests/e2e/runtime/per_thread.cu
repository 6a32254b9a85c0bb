// Correct with the legacy default stream, which orders the two kernels. With a per-thread one they race.
#include <cstdio>

__global__ void set(int* x, int value) { *x = value; }

int main() {
  int *x, value = 0;
  cudaStream_t stream;
  cudaMalloc(&x, sizeof *x);
  cudaStreamCreate(&stream);
  set<<<1, 1, 0, stream>>>(x, 1);
  set<<<1, 1>>>(x, 2);
  cudaDeviceSynchronize();
  // Calls on the default stream keep their order in both modes.
  cudaMemsetAsync(x, 0, sizeof *x);
  set<<<1, 1>>>(x, 3);
  cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
  cudaStreamDestroy(stream);
  cudaFree(x);
}
