format: 1
title: Fill the GPU with warps
order: 73
part: Memory and speed
signature: void solve(const unsigned* table, const unsigned* starts, unsigned* checksums, int entries, int n)
memory: device

arrays:
  table: {size: entries, values: {uniform: [0, 4000000000]}}
  starts: {size: n, values: {uniform: [0, 4000000000]}}
  checksums: n

# The sizes are chosen for the default device, an H100. With less shared memory, the model answer needs other blocks.
cases:
  one: {n: 1, entries: 1}
  under-a-warp: {n: 31, entries: 7}
  over-a-block: {n: 1025, entries: 1031}
  largest-table: {n: 3001, entries: 10000}
  many-walks: {n: 67001, entries: 61}
hidden_cases:
  few-walks: {n: 3, entries: 9999}
gpu_cases:
  large: {n: 1000003, entries: 61}
timed: many-walks
speedup: 1.5

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 50000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  occupancy:
    title: the occupancy is at least 75%
    points: 10
    when: n >= 3000
    needs: [output, on-device]
    rules:
      - kernel-occupancy: {at_least: 0.75}
    help: >-
      if shared memory or blocks run out, put more threads in each block: 5 blocks need 10 warps each to reach 48. If
      registers run out, add each stop to the checksum at once, so that a thread needs no array
  in-registers:
    title: a thread keeps its values in registers
    points: 0
    essential: true
    when: n >= 60000
    needs: [output, on-device]
    rules:
      - no-spills
      - counter: {of: local_requests, at_most: n / 32}
      - counter: {of: global_store_bytes, unit: ints, at_most: 32 * n}
    help: do not move the array of stops to another memory; add each stop to the checksum at once, and remove the array
  many-blocks:
    title: many blocks, warps and threads share the walks
    points: 0
    essential: true
    when: n >= 60000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.1}
      # The occupancy says only what would fit. A grid with fewer than 100 warps leaves most multiprocessors empty.
      - work-share: {busiest: warp, at_most: 0.01}
      - counter: {of: thread_instructions, per: instructions, at_least: 16}
    help: give each walk its own thread, and launch (n + threads - 1) / threads blocks

hints:
  - >-
    Grade the starting code, and read the message under "the occupancy is at least 75%". It names what runs out first.
    Change kThreads to 256, grade again, and see what runs out then.
  - for: [occupancy, in-registers, api-error]
    text: >-
      The array `stops` takes 128 registers. It is needed only because the checksum is added up backwards. Add it up
      forwards, in the first loop, and remove the array.
  - for: [output]
    text: >-
      Keep a variable `power`, which starts at 1. After each step, add power * x to the checksum, and then multiply
      power by 3. Keep all of these unsigned.
  - for: [occupancy]
    text: >-
      With 10,000 entries, only 5 blocks fit in the shared memory of a multiprocessor. You need 48 warps. How many warps
      must each block have? Check also that a whole number of such blocks reaches 48 warps without passing 64.
