format: 1
title: A stable sort in few passes
order: 103
part: Patterns
signature: void solve(const unsigned* keys, const int* values, unsigned* sorted_keys, int* sorted_values, int n)
memory: device

arrays:
  keys: {size: n, values: {uniform: [0, 4294967295]}}
  values: {size: n, values: i}  # A wrong value then says where its pair came from.
  sorted_keys: n
  sorted_values: n

cases:
  one: {n: 1}
  example: {n: 8, keys: [2, 0, 3, 2, 1, 2, 0, 1]}
  over-a-warp: {n: 33}
  under-a-block: {n: 255, keys: {uniform: [0, 40]}}
  # No key is left that could stand for a thread with no element.
  largest-keys: {n: 257, keys: {uniform: [4294967290, 4294967295]}}
  many-equal: {n: 4099, keys: {uniform: [0, 300]}}
  # The high digits of all keys are equal, so a count that is kept in 16 bits overflows.
  long: {n: 70001, keys: {uniform: [0, 16777215]}, values: {uniform: [-1000000000, 1000000000]}}
hidden_cases:
  descending: {n: 1025, keys: 4294967295 - 4000037 * i, values: {uniform: [-1000, 1000]}}
gpu_cases:
  large: {n: 3999999, values: {uniform: [-1000000000, 1000000000]}}
timed: long
speedup: 3

# A sort that compares every key with every other is stopped early on the largest case.
limits: {warp_instructions: 300000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  stable:
    title: the sort is stable, whichever threads run first
    points: 0
    essential: true
    needs: output
    reversed_order: true
    help: >-
      do not take a pair's place from the result of an atomicAdd that other threads call too. Count the keys with the
      same digit that come before it
  few-passes:
    title: each pass sorts by several bits
    points: 10
    when: n >= 50000
    needs: [output, on-device]
    rules:
      - kernel-passes: {size: n, unit: ints, at_most: 24}  # Digits of 2 bits need 16.
      # One launch that loops over 32 passes stores 64 * n. A sort with few passes can store as much, but in several
      # kernels, when it counts and scans a large table.
      - counter: {of: global_store_bytes, each_kernel: true, unit: ints, at_most: 56 * n}
      - counter: {of: global_load_bytes, unit: ints, at_most: 200 * n}
      # 32 passes that move the pairs need more than this, even if several kernels take turns. 8 bits in blocks of 64
      # need 72 * n.
      - footprint: {unit: ints, at_most: 128 * n}
    help: >-
      use fewer passes or a smaller table. Sort by 4 bits in each pass, with one count for each digit and block. More
      keys in each block make the table smaller
  many-blocks:
    title: many blocks and threads share the work on a long array
    points: 0
    essential: true
    when: n >= 50000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.1}
      - work-share: {busiest: warp, at_most: 0.3}  # There is room for one warp that scans the table alone.
    help: give each block a small part of the keys, and scan the table with many threads
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules: no-host-computation
    help: keep the table on the GPU, and scan it there with exclusive_scan
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    Keep the scan and the loop in solve. Set kBits to 4 and table_size to 16 * blocks. Then write the two kernels again,
    one at a time. The first is the kernel of the histogram lab, with (key >> shift) & 15 as the bin.
  - for: [few-passes]
    text: >-
      In the first kernel, thread d of each block stores the count of digit d in table[d * gridDim.x + blockIdx.x]. The
      digit must come first in this index, because all keys with a smaller digit come first in the output.
  - for: [stable, output]
    text: >-
      A simple way to find the rank needs no warp functions. Each thread stores its digit in a shared array. After
      __syncthreads(), it counts the equal digits at the indices below its own threadIdx.x.
  - for: [shared-race, uninitialized-read, barrier-divergence, out-of-bounds, undefined-shuffle]
    text: >-
      A thread with i >= n must not count a key or move a pair, but it must reach every barrier and warp function. Give
      it the digit 16, which no real key has, and do not use that as an index.
