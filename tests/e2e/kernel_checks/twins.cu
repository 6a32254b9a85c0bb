// Each kernel has one mistake, which `kFixed` removes. "faulty" and "fixed" run them all; a mark names the kind of
// finding that must list its line.
#include <cooperative_groups.h>

#include <cstdio>
#include <cstring>
#include <cuda/atomic>

namespace cg = cooperative_groups;

template <bool kFixed>
__global__ void one_thread_sets_a_scale(int* data, int* out) {
  __shared__ int scale;
  if (threadIdx.x == 0) scale = data[1] + 3;  // expect: shared-race
  if (kFixed) __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = scale;  // expect: shared-race
}

template <bool kFixed>
__global__ void scan_in_place(int* data, int* out) {
  __shared__ int sums[128];
  const int t = threadIdx.x;
  sums[t] = data[t];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    const int below = t >= d ? sums[t - d] : 0;  // expect: shared-race
    if (kFixed) __syncthreads();
    sums[t] += below;  // expect: shared-race
    __syncthreads();
  }
  out[blockIdx.x * blockDim.x + t] = sums[t];
}

template <bool kFixed>
__global__ void half_a_mask(int* data, int* out) {
  __shared__ int box[32];
  const int t = threadIdx.x;
  if (t >= 32) return;
  box[t] = data[t];  // expect: shared-race
  __syncwarp(kFixed ? ~0u : t < 16 ? 0xffffu : 0xffff0000u);
  out[blockIdx.x * 32 + t] = box[t ^ 16];  // expect: shared-race
}

template <bool kFixed>
__global__ void producer_and_consumer_warps(int* data, int* out) {
  __shared__ int box[32];
  const int t = threadIdx.x;
  if (t < 32) box[t] = data[t];  // expect: shared-race
  asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64) : "memory");
  if (t / 32 == (kFixed ? 1 : 2)) out[blockIdx.x * 32 + t % 32] = box[t % 32];  // expect: shared-race
}

template <bool kFixed>
__global__ void bins_cleared_late(int* data, int* out) {
  __shared__ int bins[8];
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;  // expect: shared-race
  if (kFixed) __syncthreads();
  atomicAdd(&bins[data[threadIdx.x] % 8], 1);  // expect: shared-race
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

template <bool kFixed>
__global__ void block_index_forgotten(int* data, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[kFixed ? i : threadIdx.x] = data[i];  // expect: global-race
}

template <bool kFixed>
__global__ void neighbouring_bytes(int* data, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  reinterpret_cast<char*>(out)[kFixed ? i : i / 2] = data[i];  // expect: global-race
}

template <bool kFixed>
__global__ void append_with_a_plain_count(int* data, int* out) {
  const int slot = kFixed ? 0 : out[0];   // expect: global-race
  const int mine = atomicAdd(&out[0], 1);  // expect: global-race
  out[1 + mine] = data[slot % 4];
}

template <bool kFixed>
__global__ void atomics_of_block_scope(int*, int* out) {
  kFixed ? atomicAdd(out, 1) : atomicAdd_block(out, 1);  // expect: global-race
}

template <bool kFixed>
__global__ void last_block_sums(int* data, int* out) {
  __shared__ bool last;
  const int t = threadIdx.x;
  out[1024 + blockIdx.x * blockDim.x + t] = data[t];  // expect: global-race
  if (kFixed) __threadfence();
  __syncthreads();
  if (t == 0) last = atomicInc(reinterpret_cast<unsigned*>(out), gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!last) return;
  if (kFixed) __threadfence();
  int sum = 0;
  for (int b = 0; b < gridDim.x; ++b) sum += out[1024 + b * blockDim.x + t];  // expect: global-race
  out[t] = sum;
}

template <bool kFixed>
__global__ void total_under_a_lock(int* data, int* out) {
  while (atomicCAS(&out[0], 0, 1) != 0) {
  }
  __threadfence();
  out[2] += data[threadIdx.x];  // expect: global-race
  if (kFixed) __threadfence();
  atomicExch(&out[0], 0);
}

template <bool kFixed>
__global__ void first_block_waits_for_the_last(int* data, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(out[0]);
  if (threadIdx.x != 0) return;
  if (blockIdx.x == gridDim.x - 1) {
    out[1] = data[5];  // expect: global-race
    ready.store(1, kFixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
  } else if (blockIdx.x == 0) {
    while (ready.load(cuda::memory_order_acquire) == 0) {
    }
    out[2] = out[1];  // expect: global-race
  }
}

template <bool kFixed>
__global__ void two_phases_of_a_grid(int* data, int* out) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank(), n = grid.size();
  for (int turn = 0; turn < 3; ++turn) {
    out[turn % 2 * n + i] = data[i] + turn;  // expect: global-race
    kFixed ? grid.sync() : __syncthreads();
    out[2 * n + i] += out[turn % 2 * n + n - 1 - i];  // expect: global-race
  }
}

template <bool kFixed>
__global__ void halo_below_the_start(int* data, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = kFixed && i == 0 ? 0 : data[i - 1];  // expect: out-of-bounds
}

__constant__ int weights[8];

template <bool kFixed>
__global__ void past_a_constant_table(int* data, int* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = weights[data[threadIdx.x] % (kFixed ? 8 : 9)];  // expect: out-of-bounds
}

template <bool kFixed>
__global__ void bins_never_cleared(int* data, int* out) {
  __shared__ int bins[8];
  if (kFixed && threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x < 8 && bins[threadIdx.x] < data[0]) atomicAdd(out, 1);  // expect: uninitialized-read
  __syncthreads();
  bins[threadIdx.x % 8] = 1;
}

template <bool kFixed>
__global__ void total_cleared_by_exchange(int* data, int* out) {
  int* const total = kFixed ? out + blockIdx.x : out;
  if (threadIdx.x == 0 && (kFixed || blockIdx.x == 0)) atomicExch(total, 0);  // expect: global-race
  __syncthreads();
  atomicAdd(total, data[threadIdx.x]);  // expect: global-race
}

template <bool kFixed>
__global__ void shuffle_after_a_return(int* data, int* out) {
  if (!kFixed && threadIdx.x >= 100) return;
  int sum = threadIdx.x < 100 ? data[threadIdx.x] : 0;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);  // expect: undefined-shuffle
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

using Kernel = void (*)(int*, int*);

template <bool kFixed>
bool run_all() {
  constexpr int kCount = 2048;
  int values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i + 1;
  int *data, *out;
  cudaMalloc(&data, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
  const Kernel kernels[] = {one_thread_sets_a_scale<kFixed>,
                            scan_in_place<kFixed>,
                            half_a_mask<kFixed>,
                            producer_and_consumer_warps<kFixed>,
                            bins_cleared_late<kFixed>,
                            block_index_forgotten<kFixed>,
                            neighbouring_bytes<kFixed>,
                            append_with_a_plain_count<kFixed>,
                            atomics_of_block_scope<kFixed>,
                            last_block_sums<kFixed>,
                            total_under_a_lock<kFixed>,
                            first_block_waits_for_the_last<kFixed>,
                            two_phases_of_a_grid<kFixed>,
                            halo_below_the_start<kFixed>,
                            past_a_constant_table<kFixed>,
                            bins_never_cleared<kFixed>,
                            total_cleared_by_exchange<kFixed>,
                            shuffle_after_a_return<kFixed>};
  for (const Kernel kernel : kernels) {
    cudaMemset(out, 0, sizeof values);
    void* arguments[] = {&data, &out};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), 4, 128, arguments);
  }
  std::printf("%zu kernels\n", sizeof kernels / sizeof *kernels);
  cudaFree(data);
  return cudaFree(out) == cudaSuccess;
}

int main(int, char** argv) {
  return (std::strcmp(argv[1], "fixed") == 0 ? run_all<true>() : run_all<false>()) ? 0 : 1;
}
