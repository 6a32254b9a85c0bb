format: 1
title: Turn a colour image grey
order: 30
part: First steps
signature: >-
  void solve(const unsigned char* rgb, size_t rgb_pitch, unsigned char* grey, size_t grey_pitch, int width, int height)
memory: device

arrays:
  rgb: {size: [height, 3 * width], pitch: rgb_pitch, values: {uniform: [0, 255]}}
  grey: {size: [height, width], pitch: grey_pitch}

variables:
  rgb_pitch: round_up(3 * width, 512)
  grey_pitch: round_up(width, 512)

cases:
  one: {width: 1, height: 1}
  under-a-block: {width: 15, height: 15}
  over-a-block: {width: 33, height: 17}
  tall: {width: 3, height: 70}
  no-padding: {width: 31, height: 9, rgb_pitch: 93, grey_pitch: 31}
  wide: {width: 1025, height: 2}
  over-a-million: {width: 1031, height: 1029}
  photo: {width: 301, height: 170}
hidden_cases:
  narrow: {width: 2, height: 1025}
gpu_cases:
  large: {width: 7681, height: 4321}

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
    when: width * height >= 50000
    rules:
      - no-repeated-work
      - counter: {of: global_store_bytes, at_most: 4 * width * height}
    help: use both blockIdx and threadIdx to choose a thread's elements, so that each thread gets different ones
  many-blocks:
    title: many blocks and threads share the work on a large image
    points: 5
    when: width * height >= 1000000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each pixel its own thread, and launch enough blocks to cover the image in both directions

hints:
  - >-
    Give each pixel one thread. In the kernel, start by computing the pixel's column x and its row y, as the README
    shows.
  - Use one dim3 for the block and another for the grid. Round the number of blocks up in both directions.
  - for: [output]
    text: >-
      Row y starts y * pitch bytes after the start of the image, not y * width. The two images have different pitches.
  - for: [findings, out-of-bounds]
    text: Some threads are to the right of the image or below it. Check both x < width and y < height.
  - for: [finished]
    text: >-
      A launch does not wait for the kernel, and there is no cudaMemcpy here to wait for it. Call
      cudaDeviceSynchronize() at the end.
