// Each kernel has one mistake, and a mark gives the severity and kind of its finding at the finding's first line. The
// test edits this file as each finding's help says, and the result must have no findings.
#include <cuda/atomic>
#include <cuda/barrier>

#include "run_kernels.cuh"

__global__ void ticket_without_a_barrier(int* data, int* out) {
  __shared__ bool last;
  out[1024 + global_index()] = data[global_index()];  // first: error global-race
  __threadfence();
  if (threadIdx.x == 0) last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  if (last) out[1 + threadIdx.x] = out[1024 + threadIdx.x];
}

__global__ void ticket_with_nothing_else(int* data, int* out) {
  __shared__ bool last;
  out[1024 + global_index()] = data[global_index()];  // first: error global-race
  if (threadIdx.x == 0) last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  if (last) out[1 + threadIdx.x] = out[1024 + threadIdx.x];
}

__global__ void one_thread_fences_too_early(int* data, int* out) {
  __shared__ bool last;
  out[1024 + global_index()] = data[global_index()];  // first: error global-race
  if (threadIdx.x == 0) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  if (last) out[1 + threadIdx.x] = out[1024 + threadIdx.x];
}

__global__ void fence_of_block_scope(int* data, int* out) {
  if (threadIdx.x != 0) return;
  out[8 + blockIdx.x] = data[blockIdx.x];  // first: error global-race
  __threadfence_block();
  if (atomicAdd(out, 1) != gridDim.x - 1) return;
  __threadfence();
  out[1] = out[8];
}

__global__ void only_one_thread_waits(int* data, int* out) {
  if (blockIdx.x == 0) {
    out[1024 + threadIdx.x] = data[threadIdx.x];  // first: error global-race
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0) atomicExch(out, 1);
    return;
  }
  while (threadIdx.x == 0 && atomicAdd(out, 0) == 0) continue;
  __threadfence();
  out[global_index()] = out[1024 + threadIdx.x];
}

__global__ void one_lane_arrives_for_its_warp(int* data, int* out) {
  __shared__ int box[32];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  if (threadIdx.x == 0) init(&filled, 1 + 32);
  __syncthreads();
  if (threadIdx.x < 32) {
    box[threadIdx.x] = data[threadIdx.x];  // first: error shared-race
    if (threadIdx.x == 0) (void)filled.arrive();
  } else if (threadIdx.x < 64) {
    filled.arrive_and_wait();
    out[global_index()] = box[63 - threadIdx.x];
  }
}

__global__ void flag_that_is_not_volatile(int* data, int* out) {
  int* const ready = out + 64;
  if (threadIdx.x != 0) return;
  int before = 0;
  if (blockIdx.x > 0) {
    for (int tries = 0; tries < 1000 && ready[blockIdx.x - 1] == 0; ++tries) continue;
    __threadfence();
    before = out[blockIdx.x - 1];
  }
  out[blockIdx.x] = before + data[blockIdx.x];  // first: error global-race
  __threadfence();
  ready[blockIdx.x] = 1;
}

__global__ void lock_without_fences(int* data, int* out) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(out, 0, 1) != 0) continue;
  out[32] += data[blockIdx.x];  // first: error global-race
  atomicExch(out, 0);
}

__global__ void volatile_data_unlocked_without_a_fence(int* data, int* out) {
  volatile int* const largest = out + 32;
  if (threadIdx.x != 0) return;
  while (atomicCAS(out, 0, 1) != 0) continue;
  __threadfence();
  if (data[blockIdx.x] > *largest) *largest = data[blockIdx.x];  // first: error global-race
  atomicExch(out, 0);
}

__global__ void first_holder_locks_without_a_fence(int*, int* out) {
  volatile int* const owner = out + 32;
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    while (atomicCAS(out, 0, 1) != 0) continue;
    *owner = -1;  // first: error global-race
    __threadfence();
    atomicExch(out, 0);
  } else {
    while (atomicCAS(out, 0, 2) != 0) continue;
    __threadfence();
    *owner = blockIdx.x;
    __threadfence();
    atomicExch(out, 0);
  }
}

__global__ void reader_without_a_fence(int* data, int* out) {
  if (threadIdx.x != 0) return;
  out[32 + blockIdx.x] = data[blockIdx.x];  // first: warning global-race
  __threadfence();
  if (atomicAdd(out, 1) != gridDim.x - 1) return;
  out[1] = out[32] + out[33] + out[34];
}

__global__ void reader_has_the_old_value_in_its_cache(int* data, int* out) {
  if (threadIdx.x != 0 || blockIdx.x > 1) return;
  if (blockIdx.x == 0) {
    data[0] = out[64];
    __threadfence();
    atomicExch(out, 1);
    while (atomicAdd(out + 1, 0) == 0) continue;
    data[1] = out[64];
  } else {
    while (atomicAdd(out, 0) == 0) continue;
    __threadfence();
    out[64] = 7;  // first: error global-race
    __threadfence();
    atomicExch(out + 1, 1);
  }
}

__global__ void arriving_warp_does_not_wait(int* data, int* out) {
  __shared__ int box[32];
  if (threadIdx.x < 32) {
    box[threadIdx.x] = data[threadIdx.x];  // first: error shared-race
    asm volatile("bar.sync 1, 64;" ::: "memory");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    out[global_index()] = box[threadIdx.x - 32];
  }
}

__global__ void read_only_load_after_a_write(int* data, int* out) {
  data[global_index()] = threadIdx.x;  // first: error aliased-memory
  __syncthreads();
  out[global_index()] = __ldg(&data[global_index() ^ 32]);
}

__global__ void restricted_pointers_to_one_buffer(const int* __restrict__ in, int* __restrict__ out) {
  out[global_index()] = 2 * in[global_index()];  // first: warning aliased-memory
}

int main() {
  int* both;
  cudaMalloc(&both, kThreads * sizeof(int));
  cudaMemset(both, 0, kThreads * sizeof(int));
  restricted_pointers_to_one_buffer<<<1, kThreads>>>(both, both);
  cudaFree(both);
  return run_kernels({ticket_without_a_barrier, ticket_with_nothing_else, one_thread_fences_too_early,
                      fence_of_block_scope, only_one_thread_waits, one_lane_arrives_for_its_warp,
                      flag_that_is_not_volatile, lock_without_fences, volatile_data_unlocked_without_a_fence,
                      first_holder_locks_without_a_fence, reader_without_a_fence,
                      reader_has_the_old_value_in_its_cache, arriving_warp_does_not_wait, read_only_load_after_a_write});
}
