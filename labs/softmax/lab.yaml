format: 1
title: A softmax that reads its input only twice
order: 540
part: Machine learning
signature: void solve(const float* x, float* y, int rows, int columns)
memory: device

arrays:
  x: {size: [rows, columns], values: {uniform: [-5, 5]}}
  y: {size: [rows, columns]}
# Wide enough for __expf, for exp2f with a factor, and for a sum in any order.
tolerance: {relative: 1e-3, absolute: 1e-12}

cases:
  one: {rows: 1, columns: 1}
  short-rows: {rows: 5, columns: 3}
  over-a-warp: {rows: 7, columns: 33}
  # Even a double overflows on these.
  huge: {rows: 2, columns: 257, x: {uniform: [995, 1000]}}
  very-negative: {rows: 2, columns: 255, x: {uniform: [-1000, -995]}}
  # No element but the largest will do as the number to subtract.
  far-apart: {rows: 9, columns: 515, x: {uniform: [-1000, 1000]}}
  # The largest value so far changes at every element.
  rising: {rows: 2, columns: 1031, x: column / 50}
  many-rows: {rows: 1031, columns: 65}
  # A row does not fit into shared memory. In the middle row, a few late scores are far above the rest, so an answer
  # that guesses the largest score must read that row again.
  long-rows: {rows: 3, columns: 60013, x: "i * i % 1009 / 100 + (row == 1 and column % 20011 > 20000 ? 900 : 0)"}
hidden_cases:
  falling: {rows: 3, columns: 1025, x: 900 - column}
gpu_cases:
  large: {rows: 1024, columns: 50257}
timed: long-rows
speedup: {at_least: 1.3, of: kernels, over: wrong/third_read_from_y.cu}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# The stub's output is wrong. A check that it passes has no points, and costs a penalty or all points if it fails.
checks:
  output: {points: 4}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  two-reads:
    title: each row is read at most twice
    points: 7
    when: columns >= 8000
    needs: [output, on-device]
    rules:
      # Loads of other buffers are left out, so that every thread of a second kernel may load its row's maximum and sum.
      - counter: {of: global_load_bytes, buffer: [x, y], unit: floats, at_most: 2.25 * rows * columns}
      - counter: {of: global_atomics, buffer: [x, y], at_most: rows * columns / 4}  # An atomic is a read too.
      - memory-held: {of: [device, managed, pinned], unit: floats, at_most: rows * columns / 4}
      # A copy of the row takes 472 bytes in each of 512 threads. The limit cannot be much lower: an answer that keeps
      # the row in the registers of 1024 threads reads it only once, and spills 200 bytes.
      - launch-shape: {largest: local_bytes, at_most: 400}
    help: >-
      find the largest value and the sum in the same pass. Do not read y, and do not keep a copy of the row, not even in
      an array of each thread
  many-threads:
    title: many threads share each long row
    points: 0
    essential: true
    when: columns >= 8000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each row to a whole warp or a whole block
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
    First make the output right. Add a loop that finds each thread's largest value, pass that to block_max, and
    subtract the result inside both calls of expf. That earns the points for the output.
  - for: [output]
    text: >-
      Start the largest value at -FLT_MAX. With 0, a row of very negative values goes wrong. With -INFINITY, a thread
      that has no elements can compute infinity minus infinity, which is NaN.
  - for: [two-reads]
    text: >-
      Join the first two loops. For each value, find new_largest, and then compute
      sum = sum * expf(largest - new_largest) + expf(value - new_largest).
  - for: [output, two-reads]
    text: >-
      After the loop, each thread's sum belongs to its own largest value. Multiply it by expf(largest - row_largest)
      before you pass it to block_sum.
  - for: [barrier-divergence, undefined-shuffle]
    text: Every thread must call block_max and block_sum, even a thread that has no elements.
