format: 1
title: A histogram with few global atomics
order: 100
part: Patterns
signature: void solve(const unsigned char* pixels, unsigned int* bins, int n)
memory: device

arrays:
  pixels: {size: n, values: {normal: [128, 60]}}
  bins: 16

cases:
  one: {n: 1}
  under-a-block: {n: 255}
  over-a-block: {n: 257}
  all-alike: {n: 3000, pixels: 255}
  photo: {n: 20011}
  # Most pixels are in one bin, so a count that is kept in 8 or 16 bits overflows.
  over-a-million: {n: 1060003, pixels: {normal: [136, 8]}}
hidden_cases:
  ramp: {n: 1025, pixels: i % 256}
gpu_cases:
  large: {n: 15999999}
timed: over-a-million
speedup: 10

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-atomics:
    title: there is at most one atomic operation on global memory for every two pixels
    points: 11
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - counter: {of: global_atomics, at_most: n / 2}
      - counter: {of: global_stores, buffer: bins, at_most: n / 2}  # Only removing the atomic is no solution.
    help: >-
      count in shared memory, and add each block's bins to the global bins only once. Give each block many more pixels
      than there are bins
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: n >= 20000
    rules: no-repeated-work
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a large image
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.2}  # Pixels are small, so merging the bins weighs a lot.
    help: give each block one part of the image and its own bins, and let all its threads count
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules: no-host-computation
    help: add each block's bins to the global bins in a kernel
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    You need to change only the kernel. Start with the line __shared__ unsigned int counts[kBins]; and let the first 16
    threads of the block set one count each to 0. Then count into this array, and at the end add it to bins.
  - for: [shared-race]
    text: You need atomicAdd for counting in shared memory too. You also need __syncthreads() between the three steps.
  - for: [uninitialized-read, output]
    text: >-
      Shared memory does not start at 0, and bins does not either. A thread that has no pixel may still have to clear a
      bin or add it to bins, so it must not return early.
  - for: [few-atomics, global-race]
    text: In the last step, only thread number b adds the block's count for bin b, with one atomicAdd.
