// Mistakes with `volatile`, plain reads beside atomics, and `extern __shared__`. Each kernel has one mistake, which
// `kFixed` removes as its help says. A mark gives the severity and kind of the finding at the finding's first line.
#include <cstring>
#include <cuda/atomic>
#include <type_traits>

#include "run_kernels.cuh"

template <bool kFixed>
__global__ void volatile_counter(int*, int* out) {
  volatile int* const count = out;
  if (kFixed) atomicAdd(out, 1);
  if (!kFixed) *count = *count + 1;  // first: error global-race
}

template <bool kFixed>
__global__ void volatile_maximum(int* data, int* out) {
  volatile int* const largest = out;
  const int mine = data[blockIdx.x];
  if (threadIdx.x != 0 || mine <= *largest) return;
  if (kFixed) atomicMax(out, mine);
  if (!kFixed) *largest = mine;  // first: error global-race
}

template <bool kFixed>
__global__ void volatile_results_after_a_fence(int* data, int* out) {
  out[32 + global_index()] = data[global_index()];
  __threadfence();
  if (threadIdx.x != 0) return;
  if (kFixed) atomicExch(out, blockIdx.x + 1);
  if (!kFixed) *static_cast<volatile int*>(out) = blockIdx.x + 1;  // first: error global-race
}

template <bool kFixed>
__global__ void volatile_reset_beside_additions(int*, int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) *static_cast<volatile int*>(&count) = 0;  // first: error shared-race
  if (kFixed) __syncthreads();
  out[blockIdx.x * kThreads + atomicAdd(&count, 1)] = threadIdx.x;
}

template <bool kFixed>
__global__ void volatile_lock(int* data, int* out) {
  volatile int* const lock = out;
  if (threadIdx.x != 0) return;
  while (kFixed ? atomicCAS(out, 0, 1) != 0 : *lock != 0) continue;
  if (!kFixed) *lock = 1;  // first: error global-race
  __threadfence();
  out[32] += data[blockIdx.x];
  __threadfence();
  *lock = 0;
}

template <bool kFixed>
__global__ void addition_is_not_a_wait(int* data, int* out) {
  if (threadIdx.x != 0) return;
  out[32 + blockIdx.x] = data[blockIdx.x];  // first: error global-race
  __threadfence();
  const int ticket = atomicAdd(out, 1);
  __threadfence();
  if (kFixed ? ticket == gridDim.x - 1 : blockIdx.x == gridDim.x - 1) out[1] = out[32];
}

template <bool kFixed>
__global__ void breadth_first_step(int*, int* out) {
  const int i = global_index();
  const cuda::atomic_ref<int, cuda::thread_scope_device> level(out[i]);
  if ((kFixed ? level.load(cuda::memory_order_relaxed) : out[i]) != 0) return;
  atomicCAS(&out[i + 1], -1, 1);  // first: warning global-race
}

template <bool kFixed>
__global__ void shortest_path_step(int* data, int*) {
  const int i = global_index();
  const int distance = static_cast<std::conditional_t<kFixed, volatile int*, int*>>(data)[i];
  atomicMin(&data[i + 3], distance + 1);  // first: warning global-race
}

template <bool kFixed>
__global__ void block_maximum_read_too_early(int* data, int* out) {
  __shared__ int largest;
  if (threadIdx.x == 0) largest = 0;
  __syncthreads();
  atomicMax(&largest, data[global_index()]);  // first: error shared-race
  if (kFixed) __syncthreads();
  if (threadIdx.x == 0) atomicMax(out, largest);
}

template <bool kFixed>
__global__ void two_extern_arrays(int* data, int* out) {
  extern __shared__ int keys[];
  extern __shared__ float overlapping[];
  float* const weights = kFixed ? reinterpret_cast<float*>(keys + kThreads) : overlapping;
  keys[threadIdx.x] = data[threadIdx.x];
  weights[threadIdx.x] = 0.5f * threadIdx.x;  // first: error aliased-memory
  __syncthreads();
  out[global_index()] = keys[threadIdx.x ^ 1] * weights[threadIdx.x ^ 2];
}

template <bool kFixed>
int run_all() {
  return run_kernels({volatile_counter<kFixed>, volatile_maximum<kFixed>, volatile_results_after_a_fence<kFixed>,
                      volatile_reset_beside_additions<kFixed>, volatile_lock<kFixed>, addition_is_not_a_wait<kFixed>,
                      breadth_first_step<kFixed>, shortest_path_step<kFixed>, block_maximum_read_too_early<kFixed>,
                      two_extern_arrays<kFixed>});
}

int main(int, char** argv) { return std::strcmp(argv[1], "fixed") == 0 ? run_all<true>() : run_all<false>(); }
