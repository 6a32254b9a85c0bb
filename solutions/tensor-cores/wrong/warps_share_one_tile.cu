// fails: own-tiles
// The block has one thread for each output, as in tiled-matmul. So all its 8 warps compute the same product.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

constexpr int kSide = 16;

__global__ void multiply(const half* a, const half* b, float* c, int m, int n, int k) {
  __shared__ __align__(32) half a_tile[kSide][kSide];
  __shared__ __align__(32) half b_tile[kSide][kSide];
  __shared__ __align__(32) float c_tile[kSide][kSide];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kSide + y, column = blockIdx.x * kSide + x;

  wmma::fragment<wmma::matrix_a, kSide, kSide, kSide, half, wmma::row_major> from_a;
  wmma::fragment<wmma::matrix_b, kSide, kSide, kSide, half, wmma::row_major> from_b;
  wmma::fragment<wmma::accumulator, kSide, kSide, kSide, float> sums;
  wmma::fill_fragment(sums, 0);
  for (int base = 0; base < k; base += kSide) {
    a_tile[y][x] = row < m && base + x < k ? a[row * k + base + x] : __float2half(0);
    b_tile[y][x] = base + y < k && column < n ? b[(base + y) * n + column] : __float2half(0);
    __syncthreads();
    wmma::load_matrix_sync(from_a, &a_tile[0][0], kSide);
    wmma::load_matrix_sync(from_b, &b_tile[0][0], kSide);
    wmma::mma_sync(sums, from_a, from_b, sums);
    __syncthreads();
  }

  if (y < 2) wmma::store_matrix_sync(&c_tile[0][0], sums, kSide, wmma::mem_row_major);  // Only the first warp.
  __syncthreads();
  if (row < m && column < n) c[row * n + column] = c_tile[y][x];
}

void solve(const half* a, const half* b, float* c, int m, int n, int k) {
  multiply<<<dim3((n + kSide - 1) / kSide, (m + kSide - 1) / kSide), dim3(kSide, kSide)>>>(a, b, c, m, n, k);
  cudaDeviceSynchronize();
}
