format: 1
title: Your first kernel
order: 4
part: First steps
signature: __global__ void square(const int* in, int* out, int n)
launch:
  grid: ceil_div(n, threads)
  block: threads

arrays:
  in: {size: n, values: {uniform: [-40000, 40000]}}
  out: n

variables:
  threads: 256

cases:
  one: {n: 1, threads: 4}
  three-small-blocks: {n: 10, threads: 4}
  under-a-block: {n: 255}
  one-block: {n: 256}
  over-a-block: {n: 257}
  odd-blocks: {n: 1001, threads: 50}
  many-blocks: {n: 70001}
hidden_cases:
  largest-blocks: {n: 1025, threads: 1024}
gpu_cases:
  large: {n: 15999999}

# A kernel in which every thread does all the work is stopped early on the largest case.
limits: {warp_instructions: 10000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 6}
  findings: {points: 0, penalty: 3}
  many-threads:
    title: the threads share the work
    points: 4
    when: n >= 50000
    needs: output
    rules:
      - counter: {of: global_store_bytes, unit: ints, at_most: 3 * n}
      - counter: {of: global_load_bytes, unit: ints, at_most: 6 * n}  # Needless loads lower a thread's share.
      - work-share: {busiest: thread, at_most: 0.001}
    help: remove the loop, and let each thread square only the element blockIdx.x * blockDim.x + threadIdx.x

hints:
  - for: [output, many-threads, timeout]
    text: >-
      Write the kernel for one thread, with no loop. Start with the line `int i = ...;`, which says which element this
      thread must square.
  - for: [output, global-race, many-threads, timeout]
    text: >-
      There are blockIdx.x blocks before this thread's block, and each has blockDim.x threads. Inside its own block,
      threadIdx.x threads come before it. So i is blockIdx.x * blockDim.x + threadIdx.x.
  - for: [output, findings, out-of-bounds]
    text: The last block usually has more threads than elements. The last element is n - 1, so use `if (i < n)`.
  - for: [output]
    text: The line that does the work is `if (i < n) out[i] = in[i] * in[i];`.
