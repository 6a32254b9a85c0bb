// fails: few-shared-loads
// The sums are in shared memory, and each product is added with an atomic, which reads shared memory too.
#include <cuda_runtime.h>

constexpr int kThreads = 16;            // A block has 16 by 16 threads.
constexpr int kOwn = 4;                 // A thread has 4 by 4 outputs, which are 16 apart.
constexpr int kTile = kThreads * kOwn;  // So a block has 64 by 64 outputs.
constexpr int kDepth = kThreads;        // The step along k.

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kDepth];
  __shared__ float b_tile[kDepth][kTile + 16];  // A warp fills parts of two rows. This puts them in different banks.
  const int x = threadIdx.x, y = threadIdx.y;
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;

  __shared__ float sums[kOwn][kOwn][kThreads][kThreads];
  for (int i = 0; i < kOwn * kOwn; ++i) sums[i / kOwn][i % kOwn][y][x] = 0;
  for (int base = 0; base < k; base += kDepth) {
    for (int i = 0; i < kOwn; ++i) {
      const int row = y + i * kThreads, column = x + i * kThreads;
      a_tile[row][x] = top + row < m && base + x < k ? a[(top + row) * k + base + x] : 0;
      b_tile[y][column] = base + y < k && left + column < n ? b[(base + y) * n + left + column] : 0;
    }
    __syncthreads();
    for (int s = 0; s < kDepth; ++s) {
      float from_a[kOwn], from_b[kOwn];
      for (int i = 0; i < kOwn; ++i) from_a[i] = a_tile[y + i * kThreads][s];
      for (int j = 0; j < kOwn; ++j) from_b[j] = b_tile[s][x + j * kThreads];
      for (int i = 0; i < kOwn; ++i) {
        for (int j = 0; j < kOwn; ++j) atomicAdd(&sums[i][j][y][x], from_a[i] * from_b[j]);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
#pragma unroll
    for (int j = 0; j < kOwn; ++j) {
      const int row = top + y + i * kThreads, column = left + x + j * kThreads;
      if (row < m && column < n) c[row * n + column] = sums[i][j][y][x];
    }
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  multiply<<<grid, dim3(kThreads, kThreads)>>>(a, b, c, m, n, k);
  cudaDeviceSynchronize();
}
