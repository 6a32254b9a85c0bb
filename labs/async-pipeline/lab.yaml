format: 1
title: Fetch the next tile while you use this one
order: 530
part: Machine learning
signature: void solve(const float* a, const float* b, float* c, int m, int n, int k)
memory: device

# The values are small whole numbers or quarters, so that the sums are exact in any order.
arrays:
  a: {size: [m, k], values: {integers: [-8, 8]}}
  b: {size: [k, n], values: {integers: [-8, 8]}}
  c: {size: [m, n]}

cases:
  one: {m: 1, n: 1, k: 1}
  one-step: {m: 31, n: 31, k: 15}
  two-steps: {m: 33, n: 17, k: 19}
  nine-steps: {m: 5, n: 67, k: 131, a: (i % 9 - 4) / 4}
  wide: {m: 259, n: 257, k: 3}
  # With the limit on loads, a block's rows and columns are too long to fit into shared memory all at once. An answer
  # that splits k over several blocks can make them fit. It passes, because those blocks hide each other's waiting.
  deep: {m: 64, n: 64, k: 4096}
hidden_cases:
  whole-steps: {m: 35, n: 3, k: 96}
gpu_cases:
  large: {m: 128, n: 127, k: 8191}
timed: deep
speedup: {at_least: 1.2, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  still-tiled:
    title: global loads and stores stay within their limits
    points: 0
    essential: true
    when: k >= 4096
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, unit: floats, at_most: 0.3 * k * m * n}
      - counter: {of: [global_stores, global_atomics], at_most: 8 * m * n}
    help: keep the loop over the tiles inside the kernel, and store each output once, after that loop
  asynchronous:
    title: the tiles come by asynchronous copies
    points: 3
    when: k >= 4096
    needs: still-tiled
    rules:
      - counter: {of: async_copy_bytes, per: global_load_bytes, at_least: 0.9}
    help: fill the tiles of both a and b with __pipeline_memcpy_async
  in-flight:
    title: the next tile is in flight while this one is used
    points: 8
    when: k >= 4096
    needs: asynchronous
    rules:
      - counter: {of: stalled_copy_bytes, per: async_copy_bytes, at_most: 0.25}
    help: >-
      start the copies of the next tile, then wait only for the older ones with __pipeline_wait_prior(1), and then
      multiply
  many-blocks:
    title: many blocks and threads share the work
    points: 0
    essential: true
    when: m * n >= 60000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each block one tile of c

hints:
  - >-
    Change one thing at a time. First use __pipeline_memcpy_async in `fetch`. After the call of `fetch`, add
    __pipeline_commit() and __pipeline_wait_prior(0). The output must still be right.
  - for: [asynchronous, out-of-bounds]
    text: >-
      You cannot use a copy inside a `? :` expression. Use `if` to copy an element that is inside the matrix, and `else` to
      store a 0 in the usual way.
  - for: [in-flight]
    text: >-
      Declare `__shared__ Tiles tiles[2]`. Fetch and commit the first tile before the loop. In the loop, fetch the next
      tile into the other buffer, commit, and call __pipeline_wait_prior(1).
  - for: [findings, output, uninitialized-read]
    text: >-
      The last step has nothing to fetch, but it must still call __pipeline_commit(). Otherwise the newest group, which
      the wait leaves out, is the tile that you are about to read.
  - for: [shared-race]
    text: >-
      A thread waits only for its own copies. So keep one __syncthreads() after the wait, and one after the
      multiplications.
