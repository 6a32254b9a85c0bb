format: 1
title: Put cuRAND and cuBLAS on streams
order: 210
part: Streams
signature: void solve(const float* mix, float* out, int n, int samples, int batches, int seed)
memory: device
libraries: [cublas, curand]

arrays:
  mix: {size: n * n, values: {uniform: [-1, 1]}}
  out: n * samples * batches
tolerance: {absolute: 1e-3}

variables:
  seed: {integers: [1, 1000000]}

cases:
  one: {n: 1, samples: 1, batches: 1}
  two-batches: {n: 3, samples: 5, batches: 2}
  odd-sizes: {n: 17, samples: 33, batches: 9}
  steady: {n: 32, samples: 2048, batches: 12}
hidden_cases:
  three-batches: {n: 33, samples: 2, batches: 3}
gpu_cases:
  large: {n: 64, samples: 16384, batches: 32}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  batch-by-batch:
    title: the libraries do the work, one batch at a time
    points: 0
    essential: true
    when: batches >= 8
    needs: output
    rules:
      - operation-count: {of: curand_calls, at_least: batches}
      - operation-count: {of: cublas_calls, at_least: batches}
      - memory-held: {of: [device, managed, pinned], unit: floats, at_most: 4 * n * samples}
      # Counters see only the student's own kernels. A product needs n multiplications for each element.
      - counter: {of: float_products, at_most: 2 * n * samples * batches}
    help: >-
      keep one call of each library for each batch, and let cuBLAS compute the whole product. Use the same two to four
      noise buffers again and again
  own-streams:
    title: the library calls run on streams that you created
    points: 2
    when: batches >= 8
    needs: batch-by-batch
    rules:
      - no-default-stream: {for: library_calls}
    help: call curandSetStream and cublasSetStream before the loop
  overlap:
    title: the next noise is made while this batch is multiplied
    points: 6
    when: batches >= 8
    needs: own-streams
    rules:
      - unordered: {each: cublas_calls, with: curand_calls, share: 0.5, of: work}
    help: give each library its own stream, and use two noise buffers in turn
  no-host-waits:
    title: the host does not wait between the calls
    points: 3
    when: batches >= 8
    needs: overlap
    rules:
      - no-host-waits: {from_first: curand_calls, until_last: cublas_calls}
    help: let one stream wait for the other with cudaStreamWaitEvent, and synchronize only after the loop

hints:
  - >-
    Create two streams. Give one to the generator with curandSetStream, and the other to the handle with
    cublasSetStream. Grade that: the races in the report show you which waits are missing.
  - for: [stream-race, no-host-waits]
    text: >-
      After curandGenerateUniform, record an event on cuRAND's stream. Make cuBLAS's stream wait for it before
      `multiply`.
  - for: [overlap]
    text: With one noise buffer, the libraries must take turns. Use two, and give batch b the buffer b % 2.
  - for: [stream-race, findings]
    text: >-
      Batch b fills the buffer that batch b - 2 reads. Record an event for that buffer after `multiply`, and make
      cuRAND's stream wait for it before it fills the buffer again.
  - for: [output]
    text: Keep one generator, and set its seed only once. A new generator starts the sequence again.
