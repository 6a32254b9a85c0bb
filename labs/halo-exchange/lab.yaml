format: 1
title: Exchange halos between two GPUs
order: 230
part: Streams
signature: void solve(const int* in, int* out, int rows, int columns, int steps)
gpus: 2

arrays:
  in: {size: [rows, columns], values: {uniform: [0, 1000000]}}
  out: {size: [rows, columns]}

variables:
  large: rows >= 256

cases:
  no-interior: {rows: 2, columns: 1, steps: 1}
  three-rows: {rows: 3, columns: 5, steps: 2}
  over-a-block: {rows: 9, columns: 257, steps: 5}
  many-steps: {rows: 12, columns: 31, steps: 16}
  steady: {rows: 511, columns: 1025, steps: 6}
hidden_cases:
  one-column: {rows: 33, columns: 1, steps: 3}
gpu_cases:
  large: {rows: 4097, columns: 4096, steps: 25}
timed: steady
speedup: 1.3

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  two-halves:
    title: each GPU computes about half of the grid, in its own memory
    points: 0
    essential: true
    when: large
    needs: [output, on-device]
    rules:
      - work-share: {busiest: gpu, at_most: 0.6}
      - counter: {of: global_store_bytes, unit: ints, at_most: (1.25 * steps + 2) * rows * columns}
      - kernel-memory: {only: device, own_gpu: true}
    help: keep the two parts of the starting code, and let each GPU's kernels use only that GPU's arrays
  only-halos:
    title: only the halos move between the GPUs
    points: 4
    when: large
    needs: two-halves
    rules:
      # One row in each direction is about 2 * steps * columns. `rows` leaves room for handing one half to GPU 1 at
      # the start, and for collecting it at the end.
      - bytes-copied: {by: peer_copies, unit: ints, at_least: steps * columns, at_most: (rows + 8 * steps) * columns}
    help: in every step, copy one row from each GPU directly to the other
  overlap:
    title: the halos move while both GPUs compute their interiors
    points: 7
    when: large
    needs: only-halos
    rules:
      - peer-copies-overlap: {share: 0.5, halo: columns, unit: ints}
    help: >-
      on each GPU, put the edge row's kernel and cudaMemcpyPeerAsync on one stream, and the interior's kernel on
      another. Create both streams, because the default stream waits for the other streams

hints:
  - >-
    First make the copies smaller. GPU 1 needs only row rows / 2 - 1 from GPU 0, and GPU 0 needs only row rows / 2 from
    GPU 1. Change the offset and the size in cudaMemcpyPeer.
  - for: [overlap]
    text: >-
      Create two streams on each GPU. On the first, call start_rows for the edge row and then cudaMemcpyPeerAsync. On
      the second, call start_rows for all the other rows.
  - for: [stream-race, findings]
    text: >-
      A step must not begin before the last one has ended. The simplest way is to call cudaSetDevice and
      cudaDeviceSynchronize for each GPU at the end of the step, after you have started the work of both.
  - for: [stream-race, unrecorded-event]
    text: >-
      To do without the host, record an event after each copy and after each interior. The next edge row waits for its
      own GPU's interior and the other GPU's copy. The next interior waits for its own GPU's edge row.
  - for: [wrong-device]
    text: >-
      Streams and events belong to the GPU that was current when you created them. Make it current before you launch.
