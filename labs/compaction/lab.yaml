format: 1
title: Filter an array with few atomics
order: 102
part: Patterns
signature: int solve(const int* in, int* out, int n, int threshold)
memory: device

hooks:
  compare: same_elements

arrays:
  in: {size: n, values: {uniform: [-1000000000, 1000000000]}}
  out: n

cases:
  one: {n: 1, threshold: 0, in: 7}
  example: {n: 8, threshold: 4, in: [7, 2, 9, 4, 1, 8, 6, 3]}
  # With a negative threshold, a thread that has no element must not keep a 0.
  over-a-warp: {n: 33, threshold: -3, in: {uniform: [-9, 9]}}
  under-a-block: {n: 255, threshold: 0, in: {uniform: [-9, 9]}}
  none-kept: {n: 257, threshold: 1000000000}
  all-kept: {n: 1025, threshold: -1000000001}
  few-kept: {n: 20011, threshold: 980000000}
  over-a-million: {n: 1060003, threshold: 0}
hidden_cases:
  only-the-last-lane: {n: 2049, threshold: 0, in: "i % 32 == 31 ? i : -i"}
gpu_cases:
  large: {n: 15999999, threshold: 0}
timed: over-a-million
speedup: {at_least: 3, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 10}  # All the points, so that only removing the atomic earns nothing.
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  few-atomics:
    title: one atomic operation on global memory reserves the places of many elements
    points: 10
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      # One for each warp is n / 32. The rest is room for a second counter, or for a fixed grid with idle warps.
      - counter: {of: global_atomics, at_most: floor(n / 10)}
    help: >-
      count the elements that the warp keeps with __ballot_sync and __popc, and let only one lane call atomicAdd with
      that number
  linear-work:
    title: kernels read the whole input, and go through the data only a few times
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, buffer: in, unit: ints, at_least: n}
      - counter: {of: [global_load_bytes, global_store_bytes], unit: ints, at_most: 20 * n}
    help: let each thread test its own elements. It must not count the kept elements before them in a loop
  many-blocks:
    title: many blocks and threads share the work on a long array
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.005}
      # The limit above leaves room for one thread that scans the blocks' counts, so it lets 256 threads do everything.
      - work-share: {busiest: warp, at_most: 0.05}
      - counter: {of: global_loads, per: global_load_requests, buffer: in, at_least: 8}
    help: >-
      give each block a small part of the array, and let every lane load its own elements. The blocks can share one
      counter in global memory
  no-host-step:
    title: the host does no part of the computation
    points: 0
    essential: true
    needs: [output, on-device]
    rules: no-host-computation
    help: find the place of each element in a kernel. The host needs only the final count
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    You need to change only the last line of the kernel. First add a line above it, with
    unsigned votes = __ballot_sync(0xffffffff, keep); and print votes with %x in thread 0. Then run
    ./cudalab grade compaction --case example, and compare the bits with the README's example.
  - for: [few-atomics]
    text: >-
      Only lane 0 calls atomicAdd(count, __popc(votes)), even if it keeps no element itself. The result is the first
      place of the warp. Give it to the other lanes with __shfl_sync(0xffffffff, start, 0).
  - for: [output, global-race]
    text: >-
      A lane that keeps its element writes it to out[start + rank]. Its rank is the number of lower lanes that keep
      theirs, which is __popc(votes & ((1u << lane) - 1)).
  - for: [undefined-shuffle, barrier-divergence, out-of-bounds, timeout]
    text: >-
      All 32 lanes must reach __ballot_sync and __shfl_sync, so neither can be inside if (keep) or if (i < n). A thread
      that has no element votes false.
