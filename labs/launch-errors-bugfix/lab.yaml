format: 1
title: Fix a launch that fails silently
order: 40
part: First steps
signature: void solve(const int* left, const int* top, int* table, int rows, int columns)
memory: pageable

arrays:
  left: {size: rows, values: {uniform: [1, 40000]}}
  top: {size: columns, values: {uniform: [1, 40000]}}
  table: {size: [rows, columns]}

cases:
  one: {rows: 1, columns: 1}
  under-a-block: {rows: 31, columns: 63}
  whole-blocks: {rows: 64, columns: 64}
  over-a-block: {rows: 33, columns: 65}
  over-a-million: {rows: 1031, columns: 1029}
  large-table: {rows: 170, columns: 301}
hidden_cases:
  tall: {rows: 1025, columns: 2}
gpu_cases:
  large: {rows: 3999, columns: 3997}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 4}
  findings: {title: no launch fails and no access is outside an array, points: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: rows * columns >= 50000
    rules:
      - no-repeated-work
      - counter: {of: global_store_bytes, unit: ints, at_most: 4 * rows * columns}
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a large table
    points: 2
    when: rows * columns >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: keep one thread for each cell, and fix the sizes of the block and the grid

hints:
  - >-
    First find out whether the kernel runs at all. Include <cstdio>, and put
    `printf("%s\n", cudaGetErrorString(cudaGetLastError()));` just after the launch.
  - for: [api-error]
    text: A block can have at most 1024 threads in total. How many threads are in a block of 64 by 64?
  - for: [api-error, output, uninitialized-read]
    text: Integer division rounds down. How many blocks does a table with one cell get? And a table with 65 columns?
  - for: [out-of-bounds, global-race]
    text: The last row is rows - 1, and the last column is columns - 1. For which threads is the kernel's `if` true?
