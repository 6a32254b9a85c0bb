// fails: many-blocks
// The host launches one block for each row of tiles, and each launch waits for the one before it.
#include <cuda_runtime.h>

constexpr int kTile = 16;

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k, int top) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = top + y;
  for (int column = x; column - x < n; column += kTile) {
    float sum = 0;
    for (int base = 0; base < k; base += kTile) {
      a_tile[y][x] = row < m && base + x < k ? a[row * k + base + x] : 0;
      b_tile[y][x] = base + y < k && column < n ? b[(base + y) * n + column] : 0;
      __syncthreads();
      for (int i = 0; i < min(kTile, k - base); ++i) sum += a_tile[y][i] * b_tile[i][x];
      __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  for (int top = 0; top < m; top += kTile) multiply<<<1, dim3(kTile, kTile)>>>(a, b, c, m, n, k, top);
  cudaDeviceSynchronize();
}
