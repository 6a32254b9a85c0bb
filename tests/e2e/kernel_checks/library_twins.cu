// Races inside CUB and Thrust that the caller causes, which `kFixed` removes as the help says, beside correct calls. A
// mark gives the severity and kind of the finding at the finding's first line.
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/reverse.h>

#include <cstring>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "run_kernels.cuh"

template <bool kFixed>
__global__ void storage_used_again_in_a_loop(int* data, int* out) {
  using Reduce = cub::BlockReduce<int, kThreads>;
  __shared__ Reduce::TempStorage storage;
#pragma unroll 1
  for (int row = 0; row < 3; ++row) {
    const int sum = Reduce(storage).Sum(data[row * kThreads + threadIdx.x]);  // first: error shared-race
    if (kFixed) __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x * 3 + row] = sum;
  }
}

template <bool kFixed>
__global__ void warps_share_one_storage(int* data, int* out) {
  using Reduce = cub::WarpReduce<int, 24>;
  __shared__ Reduce::TempStorage storage[kThreads / 32];
  if (threadIdx.x % 32 >= 24) return;
  const int sum = Reduce(storage[kFixed ? threadIdx.x / 32 : 0]).Sum(data[threadIdx.x]);  // first: error shared-race
  if (threadIdx.x % 32 == 0) out[global_index()] = sum;
}

template <bool kFixed>
__global__ void block_of_two_dimensions(int* data, int* out) {
  using Reduce = cub::BlockReduce<int, kFixed ? 16 : 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS, kFixed ? 8 : 1>;
  __shared__ typename Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(data[threadIdx.y * 16 + threadIdx.x]);  // first: error shared-race
  if (threadIdx.x == 0 && threadIdx.y == 0) *out = sum;
}

template <class Primitive>
__device__ Primitive with_own_storage() {
  __shared__ typename Primitive::TempStorage storage;
  return Primitive(storage);
}

__global__ void correct_calls(int* data, int* out) {
  __shared__ unsigned bins[32];
  int items[3], heads[3];
  with_own_storage<cub::BlockLoad<int, kThreads, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>>().Load(data, items, 300, 0);
  for (int& item : items) item = item * 37 % 32;
  with_own_storage<cub::BlockRadixSort<int, kThreads, 3>>().Sort(items, 0, 5);
  with_own_storage<cub::BlockDiscontinuity<int, kThreads>>().FlagHeads(heads, items, thrust::not_equal_to<int>());
  with_own_storage<cub::BlockMergeSort<int, kThreads, 3>>().Sort(items, thrust::greater<int>());
  int copies[3] = {items[0], items[1], items[2]};
  with_own_storage<cub::BlockHistogram<int, kThreads, 3, 32>>().Histogram(copies, bins);
  with_own_storage<cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_RAKING>>().ExclusiveSum(heads, heads);
  with_own_storage<cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>>().InclusiveSum(items, items);
  const int raked = with_own_storage<cub::BlockReduce<int, kThreads, cub::BLOCK_REDUCE_RAKING>>().Sum(heads[0], 100);
  using WarpSort = cub::WarpMergeSort<int, 3, 8>;
  __shared__ WarpSort::TempStorage warp_storage[kThreads / 8];
  WarpSort(warp_storage[threadIdx.x / 8]).Sort(items, thrust::greater<int>());
  if (threadIdx.x == 0) items[0] += raked;
  with_own_storage<cub::BlockStore<int, kThreads, 3, cub::BLOCK_STORE_TRANSPOSE>>().Store(out + blockIdx.x * 3 * kThreads, items);
}

template <bool kFixed>
int run_all() {
  int* data;
  cudaMallocManaged(&data, kCount * sizeof(int));
  for (int i = 0; i < kCount; ++i) data[i] = i;
  int* const out = data + kCount / 2;
  block_of_two_dimensions<kFixed><<<1, dim3(16, 8)>>>(data, out);
  thrust::reverse_copy(thrust::device, data, out, kFixed ? out : data);  // first: error global-race
  cudaFree(data);
  return run_kernels({storage_used_again_in_a_loop<kFixed>, warps_share_one_storage<kFixed>, correct_calls});
}

int main(int, char** argv) { return std::strcmp(argv[1], "fixed") == 0 ? run_all<true>() : run_all<false>(); }
