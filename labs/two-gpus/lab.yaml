format: 1
title: Share the work between two GPUs
order: 220
part: Streams
signature: void solve(const unsigned* in, unsigned* out, int n, int rounds)
gpus: 2

arrays:
  in: {size: n, values: {uniform: [0, 4000000000]}}
  out: n

cases:
  one: {n: 1, rounds: 1}
  three: {n: 3, rounds: 2}
  under-two-blocks: {n: 511, rounds: 5}
  over-two-blocks: {n: 513, rounds: 7}
  over-a-million: {n: 1060003, rounds: 8}
hidden_cases:
  two: {n: 2, rounds: 3}
gpu_cases:
  large: {n: (1 << 24) + 1, rounds: 64}
timed: over-a-million
speedup: 1.4

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  each-once:
    title: each element is computed once
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - counter: {of: global_store_bytes, unit: ints, at_most: 1.25 * n}
      # Loads count as work, so loading elements again could hide an uneven split.
      - counter: {of: global_load_bytes, buffer: in, unit: ints, at_most: 1.5 * n}
      - no-host-computation: {before_kernels: true}
    help: let each GPU compute all the rounds of its own elements, and load and store each element once
  balanced:
    title: each GPU does about half of the work
    points: 4
    when: n >= 1000000
    needs: each-once
    rules:
      - work-share: {busiest: gpu, at_most: 0.6}
    help: call cudaSetDevice(1) before you allocate and launch for the second half
  together:
    title: the two GPUs work at the same time
    points: 4
    when: n >= 1000000
    needs: balanced
    rules:
      - unordered: {each: kernels, with: kernels, other_gpu: true, share: 0.75, of: work}
    help: start the work of both GPUs with asynchronous calls, and wait for them in a second loop
  copies-together:
    title: the two GPUs copy at the same time
    points: 3
    when: n >= 1000000
    needs: together
    rules:
      # An answer has no copies if its kernels use the pinned arrays directly.
      - unordered: {each: copies, with: copies, other_gpu: true, share: 0.25, of: work, if_any: true}
    help: >-
      use cudaMemcpyAsync for the uploads and the downloads, and wait only after you have started the work of both GPUs

hints:
  - >-
    Put the starting code in a loop over gpu = 0 and 1, which begins with cudaSetDevice(gpu). Give each turn half of the
    elements. The output is then right and the work is balanced, but the GPUs still take turns.
  - for: [together, copies-together, blocking-sync]
    text: >-
      cudaMemcpy and cudaFree make the host wait. Use three loops: one allocates, one starts the work with
      cudaMemcpyAsync, and one waits and frees.
  - for: [wrong-device, invalid-pointer]
    text: A launch goes to the current device. Call cudaSetDevice(gpu) in every loop, not only in the first.
  - for: [output, api-error]
    text: >-
      If n is odd, one half is longer than the other. If n is 1, one half is empty, and a launch with 0 blocks is an
      error.
  - for: [finished]
    text: cudaDeviceSynchronize() waits only for the current device.
