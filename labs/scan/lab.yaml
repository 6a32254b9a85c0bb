format: 1
title: Running totals with many blocks
order: 90
part: Patterns
signature: void solve(const int* in, int* out, int n)
memory: device

arrays:
  in: {size: n, values: {uniform: [-50, 100]}}
  out: n

cases:
  one: {n: 1}
  over-a-warp: {n: 33}
  under-a-block: {n: 255}
  over-a-block: {n: 257}
  # A float cannot hold these values, or the sums of a warp's or a block's values.
  large-values: {n: 35, in: {uniform: [-20000000, 60000000]}}
  large-sums: {n: 521, in: {uniform: [-1000000, 4000000]}}
  many-blocks: {n: 20011}
  # With 1024 threads in a block, there are more totals than one block can scan.
  over-a-million: {n: 1060003, in: {uniform: [-1000, 2000]}}
hidden_cases:
  over-the-largest-block: {n: 2049}
gpu_cases:
  large: {n: 1999999}
timed: over-a-million
speedup: 20

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 300000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  many-blocks:
    title: many blocks and threads share the work on a long array
    points: 5
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: scan each block's part, then scan the blocks' totals, and then add the scanned totals to the parts
  shuffles:
    title: the threads of a warp scan their values with shuffles
    points: 3
    when: n >= 1000000
    needs: many-blocks
    rules:
      - counter: {of: shuffles, at_least: 1}
      - no-findings: {kinds: undefined-shuffle}
    help: scan inside each warp with __shfl_up_sync, and make sure that all 32 lanes call it
  linear-work:
    title: at most 16 ints of global memory are loaded and stored for each element
    points: 3
    when: n >= 1000000
    needs: many-blocks
    rules:
      - counter: {of: [global_load_bytes, global_store_bytes], unit: ints, at_most: 16 * n}
    help: >-
      go through the whole array only a few times, and scan the blocks' totals once, not again in every thread or block
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: n >= 20000
    rules: no-repeated-work
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules:
      - no-host-computation
      - operation-count: {of: kernels, at_most: 200}  # The host could pass each block its total as an argument.
    help: keep the blocks' totals on the GPU, and scan them with another launch
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    Start with one warp. Launch 32 threads, give each one element, and write the five shuffle steps from the README.
    Test this alone with ./cudalab grade scan --set n=20.
  - >-
    Start with one block. Scan each warp, and then scan the totals of the warps. Then add to each warp the total of all
    the warps before it.
  - for: [shuffles]
    text: >-
      For d = 1, 2, 4, 8 and 16, every lane calls __shfl_up_sync(0xffffffff, v, d). Only the lanes with lane >= d add
      the result to v.
  - for: [many-blocks, linear-work, global-race, no-host-step]
    text: >-
      Use three launches. The first scans each block and saves its total. The second scans the totals. The third adds
      total number b - 1 to every element of block b.
  - for: [output]
    text: >-
      There can be more totals than one block has threads. You can scan them by calling your own function again. Also
      use int for every total, because a float cannot hold all integers above 16,777,216.
