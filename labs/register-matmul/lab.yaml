format: 1
title: Multiply matrices in registers
order: 510
part: Machine learning
signature: void solve(const float* a, const float* b, float* c, int m, int n, int k)
memory: device

# The values are small whole numbers or quarters, so that the sums are exact in any order.
arrays:
  a: {size: [m, k], values: {integers: [-8, 8]}}
  b: {size: [k, n], values: {integers: [-8, 8]}}
  c: {size: [m, n]}

variables:
  aligned: m % 256 == 0 and n % 256 == 0 and k % 64 == 0

cases:
  one: {m: 1, n: 1, k: 1}
  under-a-tile: {m: 63, n: 61, k: 15}
  over-a-tile: {m: 65, n: 131, k: 35}
  deep: {m: 3, n: 2, k: 1030, a: (i % 9 - 4) / 4}
  whole-tiles: {m: 768, n: 768, k: 64}
hidden_cases:
  thin: {m: 259, n: 5, k: 33}
gpu_cases:
  large: {m: 2048, n: 2047, k: 515}
timed: whole-tiles
speedup: {at_least: 1.25, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-global-loads:
    title: at most 0.15 * k floats are loaded from global memory for each output
    points: 0
    essential: true
    when: aligned
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, unit: floats, at_most: 0.15 * k * m * n}
    help: keep the tiles in shared memory, and let each block compute at least 16 by 16 outputs
  few-shared-loads:
    title: at most 0.8 * k floats are read from shared memory for each output
    points: 7
    when: aligned
    needs: few-global-loads
    rules:
      - counter: {of: shared_load_bytes, unit: floats, at_most: 0.8 * k * m * n}
      - counter: {of: shuffles, at_most: 0.8 * k * m * n / 32}  # A shuffle costs as much as a read of shared memory.
      - counter: {of: constant_load_bytes, unit: floats, at_most: 0.8 * k * m * n}
      # An atomic is a read too. This leaves room for an answer that splits k, and adds up the parts with atomics.
      - counter: {of: shared_atomics, at_most: 0.25 * k * m * n}
      - counter: {of: global_atomics, at_most: 0.25 * k * m * n}
    help: give each thread 4 by 4 outputs. Read 4 floats of each tile into variables, and multiply every pair of them
  sums-in-registers:
    title: the sums stay in registers
    points: 2
    when: aligned
    needs: few-shared-loads
    rules:
      - counter: {of: local_requests, at_most: m * n / 8}
    help: give every loop over a thread's own arrays constant bounds, and write `#pragma unroll` before it
  few-bank-conflicts:
    title: the tiles have few bank conflicts
    points: 2
    when: aligned
    needs: few-shared-loads
    rules:
      # This allows conflicts of two ways. The PTX has them when a thread reads four floats in a row, although a GPU
      # reads those as one float4, with no conflict.
      - counter: {of: [shared_load_conflicts, shared_store_conflicts], at_most: k * m * n / 32}
    help: let threads that are neighbours in threadIdx.x read floats that are neighbours in a row of the tile of b
  many-blocks:
    title: many blocks and threads share the work
    points: 0
    essential: true
    when: aligned
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each block one tile of c

hints:
  - >-
    Keep the block of 16 by 16 threads, but let it compute 64 by 64 outputs. Begin by replacing `sum` with
    `float sums[4][4] = {};`. In the block's tile, sums[i][j] is row y + 16 * i and column x + 16 * j.
  - for: [output, uninitialized-read]
    text: >-
      The tiles become a_tile[64][16] and b_tile[16][64], so each thread loads four elements of each. The grid needs
      one block for each 64 by 64 outputs, but the step along k is still 16.
  - for: [few-shared-loads]
    text: >-
      For each s from 0 to 15, first read a_tile[y + 16 * i][s] and b_tile[s][x + 16 * j] into two arrays of four
      floats. Then add all 16 products to the sums.
  - for: [sums-in-registers]
    text: >-
      One index that the compiler cannot work out moves the whole array to local memory. At the edges, keep the loop
      from 0 to 4, and put an `if` inside it.
  - for: [few-bank-conflicts]
    text: Use threadIdx.x for columns, and keep the tile of b in the same direction as b itself.
  - for: [out-of-bounds, shared-race]
    text: >-
      Each of the 16 stores to c needs its own test against m and n. Each step still needs two barriers, so no thread
      may return early.
