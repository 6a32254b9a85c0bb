format: 1
title: Multiply matrices in tiles
order: 60
part: Memory and speed
signature: void solve(const float* a, const float* b, float* c, int m, int n, int k)
memory: device

# The values are small whole numbers or quarters, so that the sums are exact in any order.
arrays:
  a: {size: [m, k], values: {integers: [-8, 8]}}
  b: {size: [k, n], values: {integers: [-8, 8]}}
  c: {size: [m, n]}

cases:
  one: {m: 1, n: 1, k: 1}
  under-a-tile: {m: 15, n: 15, k: 15}
  over-a-tile: {m: 17, n: 33, k: 35}
  deep: {m: 3, n: 2, k: 1030, a: (i % 9 - 4) / 4}
  over-a-million: {m: 1031, n: 1029, k: 2}
  whole-tiles: {m: 64, n: 128, k: 64}
  square: {m: 384, n: 384, k: 384}
hidden_cases:
  thin: {m: 65, n: 3, k: 31}
gpu_cases:
  large: {m: 1024, n: 1025, k: 1023}
timed: square
speedup: {at_least: 1.25, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-loads:
    title: at most 0.75 * k floats are loaded from global memory for each output
    points: 11
    when: min(m, min(n, k)) >= 64
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, unit: floats, at_most: 0.75 * k * m * n}
    help: let each block load a tile of a and a tile of b into shared memory, and multiply the tiles
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: m * n >= 8000
    rules: no-repeated-work
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a large matrix
    points: 0
    essential: true
    when: m * n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each block one tile of c, and each thread one or a few elements of that tile

hints:
  - >-
    Keep the launch, and keep one output for each thread. Declare two __shared__ tiles of 16 by 16 floats, and change
    the loop so that it moves along k in steps of 16.
  - for: [few-loads]
    text: In each step, a thread loads one element of each tile. Then it adds 16 products, reading only shared memory.
  - for: [shared-race]
    text: Each step needs two barriers. One comes after the tiles are filled, and one before they are filled again.
  - for: [out-of-bounds, uninitialized-read, output]
    text: >-
      Fill the parts of a tile that are outside the matrix with 0. A thread with no output must still load its elements
      of the tiles. So do not return early, and put only the final store inside an `if`.
