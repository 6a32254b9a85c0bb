format: 1
title: A sparse matrix with uneven rows
order: 104
part: Patterns
signature: >-
  void solve(const int* row_start, const int* columns, const float* values, const float* x, float* y, int rows,
  int entries)
memory: device

hooks:
  inputs: make_matrix

arrays:
  row_start: {size: rows + 1, values: hook}
  columns: {size: entries, values: hook}  # `entries` has no value of its own, so it becomes this array's length.
  values: {size: entries, values: hook}
  x: {size: rows, values: hook}
  y: rows

# hooks.cpp explains these.
variables:
  short_length: 8
  long_length: 2000
  group: 200

cases:
  one: {rows: 1}
  small: {rows: 6, short_length: 2, long_length: 4}
  under-a-block: {rows: 255, long_length: 40, group: 10}
  over-a-block: {rows: 257, short_length: 70, long_length: 200, group: 50}
  mostly-empty: {rows: 1025, short_length: 0, long_length: 3, group: 90}
  only-long-rows: {rows: 97, long_length: 64, group: 1}
  skewed: {rows: 20011}
hidden_cases:
  one-full-row: {rows: 4099, short_length: 1, long_length: 9000, group: 4099}
gpu_cases:
  large: {rows: 999999}
timed: skewed
speedup: {at_least: 5, of: kernels}

# A kernel that visits the zeros too is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  # The next two checks look at the loads of the matrix's entries. No method can coalesce the loads of x, and a search
  # in row_start must neither help nor harm.
  coalesced:
    title: neighbouring lanes load neighbouring entries
    points: 4
    when: rows >= 20000
    needs: [output, on-device]
    rules:
      # The two arrays fill entries / 4 sectors. There is room for one thread for each short row.
      - counter: {of: global_load_sectors, buffer: [columns, values], at_most: floor(1.25 * entries)}
    help: let the lanes of a warp load entries k, k + 1, k + 2, ... together. One thread must not go through a long row
  busy-lanes:
    title: at least half of the lanes have an entry to load
    points: 6
    when: rows >= 20000
    needs: coalesced
    rules:
      - counter: {of: global_loads, per: global_load_requests, buffer: [columns, values], at_least: 16}
      # Idle lanes that load an entry again, only to ignore it, save no request. A warp for each row needs entries / 6,
      # and a thread for each short row with a warp for each long one needs entries / 10.7.
      - counter: {of: global_load_requests, buffer: [columns, values], at_most: floor(entries / 7)}
      # The rules above do not see a kernel that works on a copy of the matrix.
      - counter: {of: global_loads, per: global_load_requests, buffer: x, at_least: 8}
      - counter: {of: thread_instructions, per: instructions, at_least: 8}
    help: >-
      lanes are idle when a whole warp has one short row, and when one lane goes through a long row alone. Give each
      thread one entry, or give a warp only to the rows that are long
  many-blocks:
    title: many blocks and threads share the work on a large matrix
    points: 0
    essential: true
    when: rows >= 20000
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, buffer: values, unit: floats, at_least: entries}
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: do all the multiplications in kernels, and give each block its own rows or its own entries
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    Start by launching one thread for each entry, and not for each row. Thread k computes values[k] * x[columns[k]].
    Then only two questions are left. Which row does entry k belong to, and how does the product get into y?
  - for: [coalesced, busy-lanes]
    text: >-
      Find the row with a binary search. Start with low = 0 and high = rows. While high - low > 1, look at the middle.
      If row_start[middle] <= k, set low to the middle, and otherwise set high to it. At the end, low is the row.
  - for: [global-race]
    text: Several threads have entries of the same row, so add each product to y[row] with atomicAdd.
  - for: [output, uninitialized-read]
    text: >-
      y does not start at 0, and an empty row must get the result 0. Call cudaMemset before the launch. Also, empty rows
      have the same row_start as the next row, so the search must find the last row that starts at or before k.
