format: 1
title: Fill a table along its diagonals
order: 108
part: Patterns
signature: void solve(const unsigned char* a, const unsigned char* b, int* table, int m, int n)
memory: device

arrays:
  a: {size: m, values: {uniform: [97, 100]}}
  b: {size: n, values: {uniform: [97, 100]}}
  table: {size: [m + 1, n + 1], values: "row == 0 ? column : (column == 0 ? row : -1)"}

cases:
  one: {m: 1, n: 1}
  example: {m: 3, n: 4, a: [99, 97, 116], b: [99, 111, 115, 116]}  # "cat" and "cost"
  one-row: {m: 1, n: 70}
  under-a-tile: {m: 31, n: 15}
  whole-tiles: {m: 64, n: 64}
  over-a-tile: {m: 33, n: 65}
  tall: {m: 257, n: 37}
  large: {m: 601, n: 777}
hidden_cases:
  equal-texts: {m: 129, n: 129, a: 97 + i % 26, b: 97 + i % 26}
gpu_cases:
  largest: {m: 3999, n: 3001}
timed: large
speedup: 5

# A kernel in which every block fills the whole table is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 6}  # As much as `few-launches`, so that only removing the launches earns nothing.
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-launches:
    title: one launch computes a whole diagonal of tiles
    points: 6
    when: min(m, n) >= 500
    needs: [output, on-device]
    rules:
      - operation-count: {of: kernels, at_most: floor((m + n) / 4)}  # Tiles of 8 by 8 need half of that.
    help: give each block a tile of 32 by 32 cells, and compute all the tiles of one diagonal in the same launch
  on-chip:
    title: the cells of a tile are passed on in shared memory or in registers
    points: 4
    when: min(m, n) >= 500
    needs: few-launches
    rules:
      # There is room to load each whole tile with its halo. Loading the three neighbours of each cell is 3 * m * n.
      - counter: {of: global_load_bytes, buffer: table, unit: ints, at_most: 2 * m * n}
      # The same for a second table. There is room to load both letters of each cell too, which is m * n / 2.
      - counter: {of: global_load_bytes, unit: ints, at_most: 3 * m * n}
    help: load only the row above the tile and the column to its left, and keep the tile in a __shared__ array
  many-blocks:
    title: many blocks and threads share the work on a large table
    points: 0
    essential: true
    when: min(m, n) >= 500
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
      - no-repeated-work
      # One thread for each tile has 1 to 1.5. Tiles of 5 by 5 cells, with a thread for each row, have 4.
      - counter: {of: thread_instructions, per: instructions, at_least: 2}
    help: the tiles of one diagonal do not need each other, so give each its own block, with one thread for each row
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules:
      - no-host-computation
      # Every value in the table is also in row 0 or column 0, so the rule above takes uploaded cells for copied ones.
      - footprint: {for: uploads, unit: ints, at_most: floor(1000 + m * n / 8)}
    help: compute every cell in a kernel. The letters and the table are on the GPU already

hints:
  - >-
    Start with a table that is only one tile. Launch one block of 32 threads, in which thread t has row t + 1. Move the
    loop over the diagonals into the kernel, and end each step with __syncthreads(). Test this with
    ./cudalab grade wavefront --case under-a-tile.
  - for: [few-launches, many-blocks, global-race]
    text: >-
      The host's loop stays almost the same, but it counts tiles. In launch d, the block for tile row r has the tile
      column d - r. The tile's first cell is in row 32 * r + 1 and column 32 * (d - r) + 1.
  - for: [on-chip, uninitialized-read]
    text: >-
      Use __shared__ int tile[33][34]. Its row 0 and column 0 are the halo, which you load from the table. Do not forget
      tile[0][0], the corner.
  - for: [shared-race, barrier-divergence, out-of-bounds, output]
    text: >-
      In step s, thread t computes column s - t of the tile, if that is inside the tile and the table. Put only the
      computation inside this if. Every thread must reach the __syncthreads() of every step.
