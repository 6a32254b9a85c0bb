// fails: many-blocks
// The tiles form a wave, but the cells inside a tile do not: thread 0 computes them all.
#include <algorithm>
__device__ int cell(int above, int left, int corner, bool same) {
  return min(min(above, left) + 1, corner + (same ? 0 : 1));
}
constexpr int T = 32;
__global__ void fill_tiles(const unsigned char* a, const unsigned char* b, int* table, int m, int n, int d, int first) {
  __shared__ int s[T + 1][T + 2];
  int t = threadIdx.x, i0 = (first + blockIdx.x) * T, j0 = (d - first - blockIdx.x) * T, w = n + 1;
  int h = min(T, m - i0), c = min(T, n - j0);
  if (t < c) s[0][t + 1] = table[i0 * w + j0 + t + 1];
  if (t < h) s[t + 1][0] = table[(i0 + t + 1) * w + j0];
  if (t == 0) s[0][0] = table[i0 * w + j0];
  __syncthreads();
  if (t == 0)
    for (int i = 0; i < h; i++)
      for (int j = 0; j < c; j++) s[i + 1][j + 1] = cell(s[i][j + 1], s[i + 1][j], s[i][j], a[i0 + i] == b[j0 + j]);
  __syncthreads();
  if (t < h)
    for (int j = 1; j <= c; j++) table[(i0 + t + 1) * w + j0 + j] = s[t + 1][j];
}
void solve(const unsigned char* a, const unsigned char* b, int* table, int m, int n) {
  int rows = (m + T - 1) / T, cols = (n + T - 1) / T;
  for (int d = 0; d < rows + cols - 1; d++) {
    int first = std::max(0, d - cols + 1), last = std::min(rows - 1, d);
    fill_tiles<<<last - first + 1, T>>>(a, b, table, m, n, d, first);
  }
  cudaDeviceSynchronize();
}
