format: 1
title: Add two vectors
order: 10
part: First steps
signature: void solve(const float* a, const float* b, float* c, int n)
memory: pageable

arrays:
  a: {size: n, values: {uniform: [1, 1000]}}
  b: {size: n, values: {uniform: [1, 1000]}}
  c: n

cases:
  one: {n: 1}
  under-a-block: {n: 255}
  one-block: {n: 256}
  over-a-block: {n: 257}
  many-blocks: {n: 20011}
  over-a-million: {n: 1060003}
hidden_cases:
  over-the-largest-block: {n: 1025}
gpu_cases:
  large: {n: 15999999}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 5}
  findings: {points: 0, penalty: 2}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  no-repeats:
    title: different blocks do not compute the same results
    points: 0
    essential: true
    when: n >= 20000
    rules:
      - no-repeated-work
      - counter: {of: global_store_bytes, unit: floats, at_most: 3 * n}
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a long vector
    points: 5
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each element its own thread, and launch (n + threads - 1) / threads blocks

hints:
  - >-
    `solve` has five steps. Allocate memory on the device, upload a and b, launch the kernel, download c, and free the
    memory. Start with `float* d_a;` and `cudaMalloc(&d_a, n * sizeof(float));`, and do the same for b and c.
  - Each thread adds one element. Its index is blockIdx.x * blockDim.x + threadIdx.x.
  - for: [output, api-error, many-blocks]
    text: n / 256 rounds down, so it is 0 when n is less than 256. Use (n + 255) / 256 blocks, which rounds up.
  - for: [findings, out-of-bounds]
    text: >-
      The last block has more threads than elements, so put the addition inside if (i < n). Also check that your sizes
      are in bytes, as in n * sizeof(float).
  - for: [invalid-pointer]
    text: a, b and c are host pointers, which a kernel cannot use. Give it the pointers that you got from cudaMalloc.
  - for: [released, leak]
    text: Each cudaMalloc needs a cudaFree.
