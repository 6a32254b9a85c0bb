// Each kernel breaks one of CUDA's rules in a way that a GPU usually lets pass. With `kFixed`, it does what the
// finding's help says. A mark names the kind of finding that must list its line.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>
#include <cstring>
#include <cuda/barrier>

namespace cg = cooperative_groups;
using namespace nvcuda;
using TileA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using TileB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

template <bool kFixed>
__global__ void copy_never_waited_for(int* data, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &data[t], 4);  // expect: shared-race
  __pipeline_commit();
  if (kFixed) __pipeline_wait_prior(0);
  __syncthreads();
  out[t] = tile[63 - t];  // expect: shared-race
}

template <bool kFixed>
__global__ void waits_for_one_batch_too_few(int* data, int* out) {
  __shared__ int stages[2][64];
  const int t = threadIdx.x;
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][t], &data[64 * stage + t], 4);  // expect: shared-race
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[t] = stages[0][t];
  __pipeline_wait_prior(kFixed ? 0 : 1);
  out[64 + t] = stages[1][t];  // expect: shared-race
}

template <bool kFixed>
__global__ void wait_without_barrier(int* data, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &data[t], 4);  // expect: shared-race
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  if (kFixed) __syncthreads();
  out[t] = tile[63 - t];  // expect: shared-race
}

template <bool kFixed>
__global__ void group_copy_without_wait(int* data, int* out) {
  __shared__ __align__(16) int tile[64];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, tile, data, sizeof tile);  // expect: shared-race
  kFixed ? cg::wait(block) : block.sync();
  out[threadIdx.x] = tile[threadIdx.x];  // expect: shared-race
}

template <bool kFixed>
__global__ void bulk_copy_without_wait(int* data, int* out) {
  __shared__ __align__(16) int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&ready, block.size());
  block.sync();
  cuda::memcpy_async(block, tile, data, cuda::aligned_size_t<16>(sizeof tile), ready);  // expect: shared-race
  kFixed ? ready.arrive_and_wait() : block.sync();
  out[threadIdx.x] = tile[threadIdx.x];  // expect: shared-race
}

template <bool kFixed>
__global__ void half_a_mask_for_a_whole_warp(int* data, int* out) {
  int sum = data[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(kFixed ? ~0u : 0xffff, sum, d);  // expect: undefined-shuffle
  if (threadIdx.x == 0) *out = sum;
}

template <bool kFixed>
__global__ void barrier_inside_a_guard(int* data, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x, n = data[40];
  if (n == 0) return;
  if (t < n) tile[t] = data[t];
  if (kFixed || t < n) {
    __syncthreads();  // expect: barrier-divergence
  }
  if (t < n) out[t] = tile[n - 1 - t];
  atomicAdd(&out[100], 1);  // expect: barrier-divergence
}

template <bool kFixed>
__global__ void rows_padded_by_one(int* data, int* out) {
  constexpr int kRow = kFixed ? 20 : 17;
  __shared__ __align__(32) float tile[16 * kRow];
  if (threadIdx.x >= 32) return;
  Sums sums;
  wmma::fill_fragment(sums, float(data[1]));
  wmma::store_matrix_sync(tile, sums, kRow, wmma::mem_row_major);  // expect: misaligned-access
  __syncwarp();
  out[threadIdx.x] = tile[threadIdx.x % 16];
}

template <bool kFixed>
__global__ void tile_at_an_odd_element(int* data, int* out) {
  if (threadIdx.x >= 32) return;
  Sums sums;
  wmma::fill_fragment(sums, float(data[1]));
  float* const start = reinterpret_cast<float*>(out) + (kFixed ? 8 : 2);
  wmma::store_matrix_sync(start, sums, 16, wmma::mem_row_major);  // expect: misaligned-access
}

template <bool kFixed>
__global__ void tile_chosen_by_thread(int* data, int* out) {
  Sums sums;
  wmma::fill_fragment(sums, float(data[1]));
  float* const start = reinterpret_cast<float*>(out) + 256 * (threadIdx.x / (kFixed ? 32 : 16));
  wmma::store_matrix_sync(start, sums, 16, wmma::mem_row_major);  // expect: invalid-pointer
}

template <bool kFixed>
__global__ void tile_half_filled(int* data, int* out) {
  __shared__ __align__(32) half tile[256];
  if (threadIdx.x >= 32) return;
  for (int e = threadIdx.x; e < (kFixed ? 256 : 128); e += 32) tile[e] = data[e] % 3;
  __syncwarp();
  TileA a;
  TileB b;
  Sums sums;
  wmma::fill_fragment(sums, 0);
  wmma::fill_fragment(a, 1);
  wmma::load_matrix_sync(b, tile, 16);  // expect: uninitialized-read
  wmma::mma_sync(sums, a, b, sums);
  if (sums.x[0] >= 0) out[threadIdx.x] = 1;  // expect: uninitialized-read
}

template <bool kFixed>
__global__ void accumulator_never_filled(int* data, int* out) {
  TileA a;
  TileB b;
  Sums sums;
  wmma::fill_fragment(a, data[1]);
  wmma::fill_fragment(b, data[2]);
  if (kFixed) wmma::fill_fragment(sums, 0.0f);
  wmma::mma_sync(sums, a, b, sums);  // expect: uninitialized-read
  out[threadIdx.x] = data[int(sums.x[0]) & 7];  // expect: uninitialized-read
}

template <bool kFixed>
__global__ void histogram_never_cleared(int* data, int* out) {
  __shared__ int bins[8];
  if (kFixed && threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  const int before = atomicAdd(&bins[data[threadIdx.x] % 8], 1);  // expect: uninitialized-read
  if (before == 0) atomicAdd(out, 1);                             // expect: uninitialized-read
}

template <bool kFixed>
int run_all(int* data, int* out) {
  void (*const kernels[])(int*, int*) = {copy_never_waited_for<kFixed>,  waits_for_one_batch_too_few<kFixed>,
                                         wait_without_barrier<kFixed>,   group_copy_without_wait<kFixed>,
                                         bulk_copy_without_wait<kFixed>, half_a_mask_for_a_whole_warp<kFixed>,
                                         barrier_inside_a_guard<kFixed>, rows_padded_by_one<kFixed>,
                                         tile_at_an_odd_element<kFixed>, tile_chosen_by_thread<kFixed>,
                                         tile_half_filled<kFixed>,       histogram_never_cleared<kFixed>,
                                         accumulator_never_filled<kFixed>};
  for (const auto kernel : kernels) kernel<<<1, 64>>>(data, out);
  return sizeof kernels / sizeof *kernels;
}

int main(int, char** argv) {
  int values[1024], *data, *out;
  for (int i = 0; i < 1024; ++i) values[i] = i;
  cudaMalloc(&data, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof values);
  printf("%d kernels\n", strcmp(argv[1], "fixed") == 0 ? run_all<true>(data, out) : run_all<false>(data, out));
  cudaFree(data);
  cudaFree(out);
}
