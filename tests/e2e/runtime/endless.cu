// Loops of calls that never end, and a kernel that prints far too much.
#include <cstdio>
#include <string>

__global__ void bump(char* x) { *x += 1; }
__global__ void chatter(char* x) {
  printf("thread %d of block %d is here\n", threadIdx.x, blockIdx.x);
  if (threadIdx.x == 0 && blockIdx.x == 0) *x = 42;
}

int main(int, char** argv) {
  const std::string scenario = argv[1];
  constexpr size_t kBytes = 32 << 20;
  char *device, *other;
  cudaMalloc(&device, kBytes);
  cudaMalloc(&other, kBytes);
  cudaMemset(device, 0, kBytes);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(device, 0, kBytes, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);

  while (scenario == "memsets") cudaMemset(device, 0, kBytes);
  while (scenario == "copies") cudaMemcpy(other, device, kBytes, cudaMemcpyDeviceToDevice);
  while (scenario == "graphs") cudaGraphLaunch(exec, stream);
  while (scenario == "launches") bump<<<1, 1>>>(device);
  while (scenario == "allocations") cudaMalloc(&other, kBytes), cudaFree(other);
  for (int i = 0; scenario == "columns"; ++i) cudaMemset2D(device + i % 8, 64, 0, 1, 100);

  chatter<<<100, 256>>>(device);
  char result = 0;
  cudaMemcpy(&result, device, 1, cudaMemcpyDeviceToHost);
  std::printf("result %d\n", result);
  cudaDeviceReset();
}
