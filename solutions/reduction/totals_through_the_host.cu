// Unusual, but correct. The blocks' totals go to the host and back unchanged, every block of the last launch adds them
// all up, and every lane stores its warp's result.
#include <vector>

constexpr int kBlocks = 24;

__device__ int butterfly(int value) {
  for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(~0u, value, bit);
  return value;
}

__global__ void partial_sums(const int* in, int* totals, int n) {
  int total = 0;
  for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += kBlocks * 32) total += in[i];
  totals[blockIdx.x] = butterfly(total);
}

__global__ void final_sum(const int* totals, int* sum) {
  *sum = butterfly(threadIdx.x < kBlocks ? totals[threadIdx.x] : 0);
}

void solve(const int* in, int* sum, int n) {
  int* totals;
  cudaMalloc(&totals, kBlocks * sizeof(int));
  partial_sums<<<kBlocks, 32>>>(in, totals, n);
  std::vector<int> seen(kBlocks);
  cudaMemcpy(seen.data(), totals, kBlocks * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(totals, seen.data(), kBlocks * sizeof(int), cudaMemcpyHostToDevice);
  final_sum<<<kBlocks, 32>>>(totals, sum);
  cudaDeviceSynchronize();
  cudaFree(totals);
}
