#include <cuda_runtime.h>

// TODO: scan each block's part with warp shuffles, scan the blocks' totals, and add the scanned totals to the parts.
__global__ void running_totals(const int* in, int* out, int n) {
  int total = 0;
  for (int i = 0; i < n; ++i) {
    total += in[i];
    out[i] = total;
  }
}

// Both arrays are in device memory.
void solve(const int* in, int* out, int n) {
  running_totals<<<1, 1>>>(in, out, n);
  cudaDeviceSynchronize();
}
