format: 1
title: A sliding window in shared memory
order: 50
part: Memory and speed
signature: void solve(const int* in, int* out, int n)
memory: device

arrays:
  in: {size: n, values: {uniform: [-100000000, 100000000]}}
  out: n

cases:
  one: {n: 1}
  shorter-than-the-window: {n: 11}
  under-a-block: {n: 255}
  over-a-block: {n: 257}
  over-a-million: {n: 1060003}
  many-blocks: {n: 20011}
hidden_cases:
  inside-the-halo: {n: 1029}
gpu_cases:
  large: {n: 15999999}
timed: over-a-million
speedup: {at_least: 1.3, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-loads:
    title: at most 6 ints are loaded from global memory for each output
    points: 11
    when: n >= 20000
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, unit: ints, at_most: 6 * n}
    help: load each block's elements and their halo into shared memory once, and compute the sums from shared memory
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
    help: give each block one tile of the array, and each thread one output

hints:
  - >-
    The new kernel has three parts: fill a tile, wait at __syncthreads(), and add up from the tile. A block of 256
    threads needs 256 + 2 * 8 inputs, so start by declaring a __shared__ array of that size.
  - for: [few-loads]
    text: Fill the tile with the loop for (int k = threadIdx.x; k < 272; k += 256). After that, read only from the tile.
  - for: [shared-race]
    text: >-
      A thread adds up elements that other threads have loaded. Put __syncthreads() between the loading and the adding.
  - for: [out-of-bounds, uninitialized-read, output]
    text: >-
      Set the elements of the tile that are outside the array to 0. A thread with i >= n has no output, but it must
      still fill its part of the tile. So it must not return early.
