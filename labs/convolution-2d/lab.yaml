format: 1
title: Filter an image with constant memory
order: 55
part: Memory and speed
signature: void solve(const float* in, const float* filter, float* out, int width, int height)
memory: device

# The values are small whole numbers or quarters, so that the sums are exact in any order.
arrays:
  in: {size: [height, width], values: {integers: [0, 255]}}
  filter: {size: [7, 7], values: {integers: [-9, 9]}, memory: pageable}
  out: {size: [height, width]}

cases:
  one: {width: 1, height: 1}
  smaller-than-the-filter: {width: 5, height: 4}
  under-a-tile: {width: 15, height: 15, in: i % 23 / 4, filter: (i * 5 % 17 - 8) / 4}
  over-a-tile: {width: 35, height: 17}
  tall: {width: 2, height: 70}
  photo: {width: 901, height: 667}
hidden_cases:
  whole-tiles: {width: 64, height: 32}
  wide: {width: 1025, height: 3}
gpu_cases:
  large: {width: 4001, height: 2999}
timed: photo
speedup: {at_least: 1.5, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 200000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  constant-filter:
    title: the filter is read from constant memory
    points: 4
    needs: [output, on-device]
    rules:
      - constant-input: {of: filter}
    help: declare a __constant__ array outside all functions, and fill it with cudaMemcpyToSymbol
  few-loads:
    title: at most 8 floats are loaded from global memory for each pixel
    points: 6
    when: width * height >= 500000
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, unit: floats, at_most: 8 * width * height}
    help: load each block's pixels and their halo into shared memory once, and keep the filter in constant memory
  # A block may copy the weights to shared memory, one for each thread. With 8 by 8 outputs, that costs under one turn
  # for each pixel. A different weight or pixel in each lane costs more than 40.
  same-address:
    title: the threads of a warp read the same address of constant memory
    points: 0
    penalty: 4
    when: width * height >= 500000
    needs: [output, on-device]
    rules:
      - counter: {of: constant_load_conflicts, at_most: 5 * width * height}
    help: keep only the filter in constant memory, and let all threads go through its weights in the same order
  many-blocks:
    title: many blocks and threads share the work on a large image
    points: 0
    essential: true
    when: width * height >= 500000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.2}
      - work-share: {busiest: thread, at_most: 0.002}
    help: give each block one tile of the image, and each thread one pixel

hints:
  - >-
    Start with the filter. Write `__constant__ float weights[kSide * kSide];` above the kernel, and remove the kernel's
    parameter of that name. Grade again before you start on the tile.
  - for: [constant-filter, api-error]
    text: >-
      `cudaMemcpyToSymbol(weights, filter, sizeof(weights));` replaces cudaMalloc, cudaMemcpy and cudaFree. Give it the
      variable itself, with no & and no quotes.
  - for: [few-loads]
    text: >-
      A block of 16 by 16 threads needs a tile of 22 by 22 pixels. Number its 484 slots, and let thread t fill slots t
      and t + 256. Slot s is in row s / 22 and column s % 22 of the tile.
  - for: [output, out-of-bounds]
    text: >-
      tile[0][0] is the pixel 3 rows above and 3 columns left of the block's first pixel. Blocks at the edge of the
      image need negative rows and columns, so keep them in variables of type int, and store 0 for them.
  - for: [shared-race, uninitialized-read, barrier-divergence]
    text: >-
      Every thread must fill its slots and then reach __syncthreads(), even if its own pixel is outside the image. Put
      only the final store inside an `if`.
