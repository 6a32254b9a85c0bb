// fails: many-blocks
// The occupancy is 100%, but the grid has only 24 warps, so most multiprocessors get none.
#include <cuda_runtime.h>
__global__ void walk(const unsigned* table, const unsigned* starts, unsigned* checksums, int entries, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned x = starts[i], sum = 0, weight = 1;
    for (int k = 0; k < 128; ++k) {
      x = 5 * x + table[x % entries];
      sum += weight * x;
      weight *= 3;
    }
    checksums[i] = sum;
  }
}
void solve(const unsigned* table, const unsigned* starts, unsigned* checksums, int entries, int n) {
  walk<<<12, 64>>>(table, starts, checksums, entries, n);
  cudaDeviceSynchronize();
}
