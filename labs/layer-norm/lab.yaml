format: 1
title: Fuse an addition and a layer norm
order: 550
part: Machine learning
signature: >-
  void solve(const float* x, const float* residual, const float* gamma, const float* beta, float* y, int rows,
  int columns)
memory: device

arrays:
  x: {size: [rows, columns], values: {uniform: [-1, 1]}}
  residual: {size: [rows, columns], values: {uniform: [-1, 2]}}
  gamma: {size: columns, values: {uniform: [0.5, 1.5]}}
  beta: {size: columns, values: {uniform: [-1, 1]}}
  y: {size: [rows, columns]}
# Wide enough for a float's mean of the case `large-mean`, added in any order.
tolerance: {absolute: 5e-3}

cases:
  one: {rows: 1, columns: 1}
  short-rows: {rows: 5, columns: 3}
  over-a-warp: {rows: 7, columns: 33}
  # In these two, the result depends on epsilon.
  all-equal: {rows: 2, columns: 64, x: 0.25, residual: 0.5}
  nearly-equal: {rows: 3, columns: 255, x: {uniform: [-0.003, 0.003]}, residual: 0}
  large-mean: {rows: 9, columns: 771, residual: {uniform: [999, 1001]}}
  long-rows: {rows: 3, columns: 8191}
  many-rows: {rows: 1031, columns: 515}
hidden_cases:
  over-the-largest-block: {rows: 3, columns: 1025}
gpu_cases:
  large: {rows: 8192, columns: 4096}
timed: many-rows
speedup: {at_least: 1.5, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  one-launch:
    title: one launch does everything
    points: 5
    needs: [output, on-device]
    rules:
      - operation-count: {of: kernels, at_most: 1}
    help: give each row to one block, and let that block add, measure and normalize the row
  no-temporary:
    title: nothing but the result goes to global memory
    points: 6
    when: rows >= 1000
    needs: one-launch
    rules:
      - memory-held: {of: [device, managed, pinned], at_most: 1024}
      - counter: {of: global_store_bytes, unit: floats, at_most: 1.25 * rows * columns}
      - counter: {of: global_atomics, at_most: rows * columns / 4}  # An atomic is a store too.
      - counter: {of: global_load_bytes, buffer: [x, residual], unit: floats, at_most: 8 * rows * columns}
    help: keep z, the mean and the scale in shared memory or in variables, and store to each element of y once
  many-threads:
    title: many threads share each long row
    points: 0
    essential: true
    when: columns >= 500
    needs: [output, on-device]
    rules:
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each row to a whole warp or a whole block
  shared-sums:
    title: the threads add up a long row together
    points: 0
    penalty: 3
    when: columns >= 8000
    needs: [output, on-device]
    rules:
      # This is low, so that one thread may add up the partial sums of even 1024 threads.
      - counter: {of: thread_instructions, per: instructions, at_least: 6}
    help: do not let one thread add up the whole row. Let each thread add some elements, and pass its sum to block_sum
  many-blocks:
    title: many blocks and threads share the work
    points: 0
    essential: true
    when: rows >= 1000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give different rows to different blocks

hints:
  - >-
    Start from the kernel `measure`, which already has one block for each row. Give it x and residual in place of z,
    and add them where it reads row[i].
  - for: [one-launch]
    text: >-
      block_sum gives its result to every thread. So every thread knows the mean and the scale, and a third loop in the
      same kernel can write y.
  - for: [no-temporary]
    text: >-
      To load each input only once, keep the row in `extern __shared__ float z[]`. Its size, columns * sizeof(float), is
      the third value between <<< and >>>. Then remove every cudaMalloc.
  - for: [output]
    text: >-
      If only `large-mean` fails, subtract the mean before you square. If `short-rows` fails, check that you divide by
      columns, and not by columns - 1. Epsilon goes inside the square root.
  - for: [out-of-bounds]
    text: A row can have 8192 elements. gamma and beta have only one row, so their index is the column.
