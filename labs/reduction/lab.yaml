format: 1
title: Sum an array with many blocks
order: 80
part: Patterns
signature: void solve(const int* in, int* sum, int n)
memory: device

arrays:
  in: {size: n, values: {uniform: [-50, 100]}}
  sum: 1

cases:
  one: {n: 1, in: 7}
  over-a-warp: {n: 33}
  under-a-block: {n: 255}
  over-a-block: {n: 257}
  # A float cannot hold these values, or the sums of a warp's or a block's values.
  large-values: {n: 35, in: 50000003 + 7 * i * i}  # Not random, because rounding errors could cancel by chance.
  large-sums: {n: 521, in: {uniform: [-1000000, 4000000]}}
  many-blocks: {n: 20011}
  # More than 2048 * 2048, which is the most that two launches can add with two elements for each thread.
  over-four-million: {n: 4200003, in: {uniform: [-250, 500]}}
hidden_cases:
  over-the-largest-block: {n: 2049}
gpu_cases:
  large: {n: 7999999}
timed: over-four-million
speedup: 4

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  little-traffic:
    title: there are few atomics, loads and stores in global memory
    points: 4  # No more than the penalty for a race, so that only removing the atomic earns nothing.
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - counter: {of: global_atomics, at_most: n / 2}
      - counter: {of: [global_load_bytes, global_store_bytes], unit: ints, at_most: 8 * n}
    help: read each element once, and let only one thread of each block or warp add its total to the sum
  shuffles:
    title: the threads of a warp add their values with shuffles
    points: 7
    when: n >= 1000000
    needs: little-traffic
    rules:
      - counter: {of: shuffles, at_least: 1}
      - no-findings: {kinds: undefined-shuffle}
    help: add up the values inside each warp with __shfl_down_sync, and make sure that all 32 lanes call it
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: n >= 20000
    rules: no-repeated-work
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a long array
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: let each block add up one part of the array, and combine the blocks' totals with atomicAdd or a second launch
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules: no-host-computation
    help: keep the blocks' totals on the GPU, and add them up with atomicAdd or a second launch
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    Start with the warps alone. Load the element into a variable, or 0 if i >= n. Add up this variable in each warp with
    shuffles, and let only lane 0 of each warp call atomicAdd. Grade that before you add shared memory.
  - >-
    Work in three levels. Each thread adds up some elements. Each warp adds up the totals of its threads. Each block
    adds up the totals of its warps.
  - for: [shuffles]
    text: >-
      After for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d); lane 0 has the total of the warp.
      All 32 lanes must run this loop, so use v = 0 in the threads that have no element.
  - for: [shared-race]
    text: >-
      Lane 0 of each warp writes its total to shared memory. Call __syncthreads() before one warp adds up these totals.
  - for: [global-race, little-traffic, many-blocks, no-host-step]
    text: >-
      There is no barrier for all blocks. Let one thread of each block call atomicAdd, or launch a second kernel that
      adds up the totals of the blocks.
  - for: [output, uninitialized-read]
    text: >-
      The sum does not start at 0. Set it to 0 with cudaMemset before the launch, not inside the kernel. Also use int
      for every total, because a float cannot hold all integers above 16,777,216.
