// Correct uses of flags, locks, `volatile`, read-only loads and `extern __shared__`. None may raise a finding.
#include <cuda/atomic>
#include <cuda/semaphore>

#include "run_kernels.cuh"

__global__ void last_block_reads_volatile_results(int* data, int* out) {
  __shared__ bool last;
  volatile int* const partial = out + 32;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = data[blockIdx.x];
    __threadfence();
    last = atomicInc(reinterpret_cast<unsigned*>(out), gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  if (threadIdx.x < gridDim.x) atomicAdd(out + 1, partial[threadIdx.x]);
  if (threadIdx.x == 0) *static_cast<volatile int*>(out) = 0;
}

__global__ void last_block_reads_past_its_cache(int* data, int* out) {
  if (threadIdx.x != 0) return;
  out[32 + blockIdx.x] += data[blockIdx.x];
  __threadfence();
  if (atomicAdd(out, 1) == gridDim.x - 1) out[1] = __ldcg(out + 32) + __ldcg(out + 33);
}

__global__ void last_block_reads_an_atomic_total(int* data, int* out) {
  atomicAdd(out + 32, data[global_index()]);
  __threadfence();
  __syncthreads();
  if (threadIdx.x != 0 || atomicAdd(out, 1) != gridDim.x - 1) return;
  __threadfence();
  out[1] = out[32];
}

__global__ void volatile_flag_with_plain_data(int* data, int* out) {
  volatile int* const ready = out;
  if (threadIdx.x != 0) return;
  while (blockIdx.x > 0 && ready[blockIdx.x - 1] == 0) continue;
  out[32 + blockIdx.x] = data[blockIdx.x] + (blockIdx.x > 0 ? out[31 + blockIdx.x] : 0);
  __threadfence();
  ready[blockIdx.x] = 1;
}

__global__ void flag_and_value_in_one_word(int* data, int* out) {
  volatile int* const totals = out;
  if (threadIdx.x != 0) return;
  int before = 0;
  if (blockIdx.x + 1 < gridDim.x) {
    before = totals[blockIdx.x + 1];
    while (before == 0) before = totals[blockIdx.x + 1];
  }
  totals[blockIdx.x] = before + data[blockIdx.x];
}

__global__ void blocks_take_turns(int*, int* out) {
  volatile int* const turn = out;
  if (threadIdx.x != 0) return;
  for (int round = 0; round < 3; ++round) {
    const int mine = round * gridDim.x + blockIdx.x;
    while (*turn != mine) continue;
    *turn = -1;
    atomicAdd(out + 32, 1);
    __threadfence();
    *turn = mine + 1;
  }
}

__global__ void ticket_lock(int* data, int* out) {
  volatile int* const now_serving = out + 1;
  if (threadIdx.x % 16 != 0) return;
  const int ticket = atomicAdd(out, 1);
  while (*now_serving != ticket) continue;
  __threadfence();
  out[32] += data[threadIdx.x];
  __threadfence();
  *now_serving = *now_serving + 1;
}

__global__ void lock_freed_by_a_volatile_store(int*, int* out) {
  if (threadIdx.x % 16 != 0) return;
  for (bool done = false; !done;) {
    if (*static_cast<volatile int*>(out) != 0 || atomicExch(out, 1) != 0) continue;
    __threadfence();
    out[32] = global_index();
    __threadfence();
    *static_cast<volatile int*>(out) = 0;
    done = true;
  }
}

__global__ void test_before_taking_the_lock(int* data, int* out) {
  volatile int* const best = out + 32;
  const int mine = data[global_index()] * 37 % 101;
  if (threadIdx.x % 16 != 0 || mine <= *best) return;
  while (atomicCAS(out, 0, 1) != 0) continue;
  if (mine > *best) {
    best[0] = mine;
    best[1] = global_index();
  }
  __threadfence();
  atomicExch(out, 0);
}

__global__ void lock_for_a_whole_block(int* data, int* out) {
  if (threadIdx.x == 0) {
    while (atomicCAS(out, 0, 1) != 0) continue;
    __threadfence();
  }
  __syncthreads();
  out[32 + threadIdx.x] += data[global_index()];
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(out, 0);
  }
}

__global__ void lock_in_shared_memory(int*, int* out) {
  __shared__ int lock, owner;
  if (threadIdx.x == 0) lock = 0;
  __syncthreads();
  if (threadIdx.x % 8 == 0) {
    while (atomicCAS_block(&lock, 0, 1) != 0) continue;
    __threadfence_block();
    owner = threadIdx.x;
    __threadfence_block();
    atomicExch_block(&lock, 0);
  }
  __syncthreads();
  out[global_index()] = owner;
}

__global__ void lock_from_atomic_ref(int*, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> lock(*out);
  if (threadIdx.x % 32 != 0) return;
  while (lock.exchange(1, cuda::memory_order_acquire) != 0) continue;
  out[32] = global_index();
  out[33] += 1;
  lock.store(0, cuda::memory_order_release);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void lock_from_a_semaphore(int*, int* out) {
  if (threadIdx.x % 64 != 0) return;
  semaphore.acquire();
  out[0] += 1;
  semaphore.release();
}

__global__ void barrier_with_a_generation(int* data, int* out) {
  volatile int* const count = out;
  volatile int* const generation = out + 1;
  for (int turn = 0; turn < 4; ++turn) {
    int* const from = turn % 2 == 0 ? data : out + 1024;
    int* const to = turn % 2 == 0 ? out + 1024 : data;
    to[global_index()] = from[kBlocks * kThreads - 1 - global_index()] + 1;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      const int seen = *generation;
      if (atomicAdd(out, 1) == gridDim.x - 1) {
        *count = 0;
        __threadfence();
        *generation = seen + 1;
      }
      while (*generation == seen) continue;
      __threadfence();
    }
    __syncthreads();
  }
}

__global__ void lock_free_stack(int*, int* out) {
  int* const next = out + 32;
  const int node = global_index() + 1;
  if (threadIdx.x % 8 != 0) return;
  int top;
  do {
    top = *static_cast<volatile int*>(out);
    next[node] = top;
    __threadfence();
  } while (atomicCAS(out, top, node) != top);
}

__global__ void volatile_marks_of_visited_nodes(int* data, int* out) {
  volatile int* const visited = out;
  const int node = data[global_index()] * 7 % 64;
  if (visited[node] == 0) visited[node] = 1;
}

__global__ void producer_arrives_and_consumer_waits(int* data, int* out) {
  __shared__ int box[64];
  int sum = 0;
  for (int turn = 0; turn < 3; ++turn) {
    if (threadIdx.x < 64) {
      if (turn > 0) asm volatile("bar.sync 2, 128;" ::: "memory");
      box[threadIdx.x] = data[turn + threadIdx.x];
      asm volatile("bar.arrive 1, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      sum += box[127 - threadIdx.x];
      if (turn < 2) asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
  out[global_index()] = sum;
}

__global__ void read_only_half_of_a_buffer(int* data, int*) {
  data[1024 + global_index()] = __ldg(&data[global_index()]);
}

__device__ void double_in_place() {
  extern __shared__ int helpers_view[];
  helpers_view[threadIdx.x] *= 2;
}

__global__ void helper_has_its_own_extern_name(int* data, int* out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  double_in_place();
  __syncthreads();
  out[global_index()] = tile[threadIdx.x ^ 1];
}

__global__ void extern_names_for_two_phases(int* data, int* out) {
  extern __shared__ int whole_numbers[];
  extern __shared__ float fractions[];
  whole_numbers[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  const int neighbour = whole_numbers[threadIdx.x ^ 1];
  __syncthreads();
  fractions[threadIdx.x] = 0.5f * neighbour;
  __syncthreads();
  out[global_index()] = fractions[threadIdx.x ^ 2];
}

int main() {
  return run_kernels({last_block_reads_volatile_results, last_block_reads_past_its_cache,
                      last_block_reads_an_atomic_total, volatile_flag_with_plain_data, flag_and_value_in_one_word,
                      blocks_take_turns, ticket_lock, lock_freed_by_a_volatile_store, test_before_taking_the_lock,
                      lock_for_a_whole_block, lock_in_shared_memory, lock_from_atomic_ref, lock_from_a_semaphore,
                      barrier_with_a_generation, lock_free_stack, volatile_marks_of_visited_nodes,
                      producer_arrives_and_consumer_waits, read_only_half_of_a_buffer, helper_has_its_own_extern_name,
                      extern_names_for_two_phases});
}
