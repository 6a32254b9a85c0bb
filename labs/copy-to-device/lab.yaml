format: 1
title: Copy data to the GPU and back
order: 7
part: First steps
signature: void solve(const int* sides, long long* volumes, int n)
memory: pageable

arrays:
  sides: {size: n, values: {uniform: [1, 1000000]}}
  volumes: n

cases:
  one: {n: 1}
  three: {n: 3}
  over-a-block: {n: 257}
  a-few-blocks: {n: 2003}
  many-blocks: {n: 20011}
hidden_cases:
  one-block: {n: 256}
gpu_cases:
  large: {n: 7999999}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 5}
  findings: {points: 0, penalty: 2}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 2}
  device-memory:
    title: the kernel works on device memory
    points: 3
    needs: [output, on-device]
    rules:
      - kernel-memory: {only: device}
      - bytes-copied: {by: uploads, unit: ints, at_least: n}  # The sides could also travel as a kernel's arguments.
      - no-host-computation: {before_kernels: true}
    help: allocate both arrays with cudaMalloc, and move the sides unchanged with cudaMemcpy
  few-copies:
    title: each copy moves many elements
    points: 2
    needs: [output, on-device]
    rules:
      - operation-count: {of: copies, at_most: 20}
    help: copy each array with one cudaMemcpy, and not with a loop of small copies

hints:
  - >-
    You need six calls: two of cudaMalloc, two of cudaMemcpy and two of cudaFree. The first one is
    `cudaMalloc(&d_sides, n * sizeof(int));`.
  - for: [invalid-pointer, device-memory]
    text: A kernel needs pointers to device memory. Call cudaMalloc for both d_sides and d_volumes before the launch.
  - for: [api-error, uninitialized-read, copy-direction, few-copies]
    text: >-
      cudaMemcpy takes the destination first, as in `a = b`. The upload is
      `cudaMemcpy(d_sides, sides, n * sizeof(int), cudaMemcpyHostToDevice);`. The download goes the other way.
  - for: [output, out-of-bounds]
    text: Sizes are in bytes, and the two arrays have different types. The volumes take n * sizeof(long long) bytes.
  - for: [released, leak, use-after-free]
    text: Each cudaMalloc needs a cudaFree. Put both after the download.
