format: 1
title: Transpose a matrix with coalesced accesses
order: 70
part: Memory and speed
signature: void solve(const float* in, float* out, int rows, int columns)
memory: device

arrays:
  in: {size: [rows, columns], values: {uniform: [-1000, 1000]}}
  out: {size: [columns, rows]}
tolerance: {relative: 0}

variables:
  aligned: rows % 64 == 0 and columns % 64 == 0

cases:
  one: {rows: 1, columns: 1}
  under-a-tile: {rows: 31, columns: 31}
  over-a-tile: {rows: 33, columns: 65}
  one-column: {rows: 100, columns: 1}
  over-a-million: {rows: 1031, columns: 1029}
  whole-tiles: {rows: 128, columns: 192}
hidden_cases:
  wide: {rows: 17, columns: 257}
gpu_cases:
  large: {rows: 4096, columns: 8192}
  ragged: {rows: 2049, columns: 1023}
timed: over-a-million
speedup: {at_least: 2, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  coalesced:
    title: loads and stores are both coalesced
    points: 7
    when: aligned
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_sectors, per: global_load_needed_sectors, at_most: 1.25}
      - counter: {of: global_store_sectors, per: global_store_needed_sectors, at_most: 1.25}
      - counter: {of: global_stores, per: global_store_requests, at_least: 16}
    help: use threadIdx.x for the position inside a row in both matrices, and transpose each tile in shared memory
  no-bank-conflicts:
    title: the tile has few or no bank conflicts
    points: 4
    when: aligned
    needs: coalesced
    rules:
      - counter: {of: [shared_load_conflicts, shared_store_conflicts], at_most: rows * columns / 8}
    help: make each row of the tile one element longer, as in tile[32][33]
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: rows * columns >= 20000
    rules: no-repeated-work
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a large matrix
    points: 0
    essential: true
    when: rows * columns >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each block one tile of the matrix

hints:
  - >-
    Start with `__shared__ float tile[32][32];`, and leave the bank conflicts for later. Read a tile of `in` into it row
    by row. Wait at __syncthreads(). Then write it to `out` row by row.
  - for: [coalesced]
    text: >-
      For the position in out, swap blockIdx.x and blockIdx.y, but do not swap threadIdx.x and threadIdx.y. Swap the
      thread indices only where you read the tile, as in tile[threadIdx.x][threadIdx.y].
  - for: [no-bank-conflicts]
    text: A column of a 32 by 32 tile is all in one bank. With 33 elements in each row, a column uses all 32 banks.
  - for: [output, out-of-bounds, uninitialized-read]
    text: >-
      The store needs its own `if`, because out has a different shape. It has `columns` rows, with `rows` elements in
      each.
