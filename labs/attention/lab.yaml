format: 1
title: Attention without the table of scores
order: 560
part: Machine learning
signature: void solve(const float* q, const float* k, const float* v, float* out, int heads, int n, bool causal)
memory: device

arrays:
  q: {size: [heads * n, 32], values: {uniform: [-2, 2]}}
  k: {size: [heads * n, 32], values: {uniform: [-2, 2]}}
  v: {size: [heads * n, 32], values: {uniform: [-1, 1]}}
  out: {size: [heads * n, 32]}
tolerance: {absolute: 5e-4}

cases:
  one: {heads: 1, n: 1, causal: false}
  three: {heads: 1, n: 3, causal: true}
  under-a-tile: {heads: 2, n: 31, causal: false}
  over-a-tile: {heads: 3, n: 67, causal: true}
  # expf overflows on these scores, and gives 0 on the next case's.
  huge-scores: {heads: 1, n: 70, causal: false, q: {uniform: [-12, 12]}, k: {uniform: [-12, 12]}}
  very-negative: {heads: 1, n: 37, causal: true, q: {uniform: [4, 5]}, k: {uniform: [-5, -4]}}
  long: {heads: 1, n: 641, causal: false}
  long-causal: {heads: 1, n: 641, causal: true}
  many-heads: {heads: 33, n: 125, causal: false}
hidden_cases:
  over-two-tiles: {heads: 2, n: 129, causal: true}
gpu_cases:
  large: {heads: 16, n: 2047, causal: true}
timed: many-heads
speedup: {at_least: 2, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  linear-memory:
    title: the memory that you use grows with n, and not with n * n
    points: 4
    when: n >= 600
    needs: [output, on-device]
    rules:
      - memory-held: {of: [device, managed, pinned], unit: floats, at_most: 256 * heads * n}
      - launch-shape: {largest: local_bytes, at_most: 2048}
      # This fails a table of scores that is filled piece by piece. A limit on stores would also fail the first
      # FlashAttention, which updates `out` after each tile. Splitting the keys over 7 blocks needs about 600.
      - footprint: {unit: floats, at_most: 1024 * heads * n}
    help: >-
      do not store the scores, not even a part of them. In one kernel, use each score at once to update the query's
      largest score, sum and output
  little-traffic:
    title: the queries of a block share the keys and values that it loads
    points: 4
    when: n >= 600
    needs: linear-memory
    rules:
      - counter: {of: [global_load_bytes, global_store_bytes], unit: floats, at_most: 10 * heads * n * n}
      - counter: {of: global_atomics, at_most: 10 * heads * n * n}
    help: >-
      load the keys and values into shared memory, one tile at a time, and keep each query and its output in variables
  skips-tiles:
    title: with a causal mask, the hidden tiles are not loaded
    points: 4
    needs: little-traffic
    ratio: {of: global_load_bytes, case: long-causal, to_case: long, at_most: 0.85}
    help: with a causal mask, end the loop over the tiles after the tile that has the block's last query
  many-blocks:
    title: many blocks and threads share the work
    points: 0
    essential: true
    when: heads >= 32
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each block some queries of one head

hints:
  - >-
    Write one kernel with one thread for each query, and use no shared memory yet. The thread copies its query into
    `float own[32]`, and keeps `largest`, `sum` and `float mixed[32]`. It loops over the keys that it may see.
  - for: [linear-memory, output]
    text: >-
      For each key, compute the score, new_largest, shrink = expf(largest - new_largest) and
      weight = expf(score - new_largest). Both `sum` and all of `mixed` are multiplied by shrink before you add to them.
      Divide by `sum` only at the end.
  - for: [little-traffic]
    text: >-
      Split the loop over the keys into tiles of 32. The threads of a block load a tile of k and a tile of v into shared
      memory together. Then each thread uses all 32 keys for its own query.
  - for: [skips-tiles, barrier-divergence, shared-race]
    text: >-
      The loop over the tiles has barriers, so it must be equally long for all threads of a block. With a causal mask,
      end it at the block's last query. Only the inner loop ends at the thread's own query.
  - for: [output, out-of-bounds, uninitialized-read]
    text: >-
      The last tile can have fewer than 32 keys. Leave the missing keys out. A key of zeros has the score 0, and would
      get a weight. A thread whose query is past the end must still help to load the tiles.
