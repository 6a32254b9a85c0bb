format: 1
title: Find the thread that is wrong
order: 43
part: First steps
signature: __global__ void add_neighbours(const int* in, int* out, int width, int height)
launch:
  grid: ["ceil_div(width, 16)", "ceil_div(height, 8)"]
  block: [16, 8]

arrays:
  in: {size: [height, width], values: {uniform: [1, 9999]}}
  out: {size: [height, width]}

# The stub passes the first three cases. `narrow` shows only its first bug, and `tall` only its second.
cases:
  one: {width: 1, height: 1}
  small: {width: 4, height: 3}
  one-block: {width: 16, height: 8}
  narrow: {width: 7, height: 5}
  tall: {width: 4, height: 19}
  over-a-block: {width: 17, height: 10}
  many-blocks: {width: 301, height: 233}
hidden_cases:
  one-row: {width: 33, height: 1}
  one-column: {width: 1, height: 35}
gpu_cases:
  large: {width: 4001, height: 3999}

# A kernel in which every thread does all the work is stopped early on the largest case.
limits: {warp_instructions: 20000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 10}
  findings: {points: 0, penalty: 4}
  many-threads:
    title: the threads share the work
    points: 0
    essential: true
    when: width * height >= 50000
    needs: output
    rules:
      - counter: {of: global_store_bytes, unit: ints, at_most: 8 * width * height}
      # Needless loads lower a thread's share.
      - counter: {of: global_load_bytes, unit: ints, at_most: 32 * width * height}
      - work-share: {busiest: thread, at_most: 0.001}
    help: keep one thread for each cell, and fix its indices

hints:
  - >-
    Do not change the code yet. Run `./cudalab why find-the-thread`. It lists the four cells that the first wrong result
    was computed from. Draw the board on paper, and mark the four cells that it should have used.
  - >-
    Look at which cells are wrong. Are they all in one column, or in certain rows? `./cudalab grade find-the-thread
    --html report.html` draws them in red.
  - for: [output]
    text: >-
      For the wrong cells in column 0, stop at line 12 in the debugger, and type `print x - 1`. blockIdx and threadIdx
      are unsigned, so x is unsigned too, and it cannot be -1.
  - for: [findings, out-of-bounds]
    text: In C++, -1 % 7 is -1, and not 6. Add the width before you take the remainder.
  - for: [output]
    text: >-
      For the wrong cells in rows 8 and 16, print `y`, `threadIdx.y` and `above`. Which of these is the row in the
      board, and which is only the row in the block?
