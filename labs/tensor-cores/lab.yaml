format: 1
title: Multiply matrices on tensor cores
order: 520
part: Machine learning
signature: void solve(const half* a, const half* b, float* c, int m, int n, int k)
memory: device

# The terms of each sum are whole multiples of one power of two, and add up to less than 2^23 times it. So the sums are
# exact in any order, also on tensor cores, which cut off low bits.
arrays:
  a: {size: [m, k], values: {integers: [-8, 8]}}
  b: {size: [k, n], values: {integers: [-8, 8]}}
  c: {size: [m, n]}
# No absolute part, because that would hide the small outputs of the case `ragged`.
tolerance: {relative: 1e-5}

variables:
  large: min(m, min(n, k)) >= 128
  aligned: m % 128 == 0 and n % 128 == 0 and k % 128 == 0

cases:
  one: {m: 1, n: 1, k: 1}
  one-tile: {m: 16, n: 16, k: 16}
  under-a-tile: {m: 15, n: 13, k: 11, a: (i % 9 - 4) / 4}
  over-a-tile: {m: 17, n: 67, k: 35}
  # A half cannot hold these sums.
  large-sums: {m: 3, n: 5, k: 1030, a: {integers: [0, 8]}, b: {integers: [0, 8]}}
  # The whole tiles hold 88% of the products, so an answer may do the edges without the tensor cores.
  # The values use nearly the whole range of a half, so the products fit neither in a half nor in a 64-bit integer.
  ragged:
    m: 133
    n: 137
    k: 131
    a: (i * i % 509 - 254) * pow(2, row % 29 - 20)
    b: (i * i % 499 - 249) * pow(2, column % 29 - 20)
  whole-tiles: {m: 384, n: 512, k: 128}
hidden_cases:
  only-m-is-ragged: {m: 41, n: 32, k: 48}
gpu_cases:
  large: {m: 2048, n: 2048, k: 512}
  large-and-ragged: {m: 1025, n: 1023, k: 515}
timed: whole-tiles
speedup: {at_least: 1.3, of: kernels}

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 100000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  whole-tiles:
    title: tensor cores do the multiplications when the sizes are multiples of 128
    points: 6
    when: aligned
    needs: [output, on-device]
    rules:
      - counter: {of: tensor_products, at_least: 0.75 * m * n * k}
      - counter: {of: float_products, at_most: 0.25 * m * n * k}
    help: let each warp keep its sums in a wmma fragment, and multiply with wmma::mma_sync
  ragged-edges:
    title: tensor cores do the multiplications for other sizes too
    points: 5
    when: large and not aligned
    needs: whole-tiles
    rules:
      - counter: {of: tensor_products, at_least: 0.75 * m * n * k}
      - counter: {of: float_products, at_most: 0.25 * m * n * k}
    help: copy each tile to shared memory first, with zeros for the part that is outside the matrix
  own-tiles:
    title: different warps multiply different tiles
    points: 0
    penalty: 3
    when: aligned
    needs: whole-tiles
    rules:
      # Tiles of 256 rows reach over the edge, and need 1.33 times the products.
      - counter: {of: tensor_products, at_most: 3 * m * n * k}
    help: >-
      every warp that calls wmma::mma_sync does a whole product. Choose the tile with the warp's number too, or launch
      blocks of 32 threads
  many-blocks:
    title: many blocks and threads share the work
    points: 0
    essential: true
    when: aligned
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: give each warp one or a few tiles of c

hints:
  - >-
    Begin with blocks of 32 threads, which is one warp, and give each block 16 by 16 outputs. Declare the three
    fragments from the README, and move along k in steps of 16. Test that with --case one-tile.
  - for: [whole-tiles]
    text: >-
      Call fill_fragment once, before the loop. In each step, call load_matrix_sync for a and for b, and then mma_sync.
      Call store_matrix_sync once, after the loop.
  - for: [ragged-edges, out-of-bounds, misaligned-access]
    text: >-
      Declare `__shared__ __align__(32) half a_tile[16][16]`, and the same for b. Fill them with a loop such as
      `for (int i = threadIdx.x; i < 256; i += 32)`, with zeros outside the matrix. Load the fragments from there, with
      a stride of 16.
  - for: [out-of-bounds, global-race]
    text: >-
      store_matrix_sync always writes all 256 sums. Store them to a float tile in shared memory, and copy only the
      elements that are inside c.
  - for: [shared-race]
    text: >-
      You need a barrier after the tiles are filled, one before they are filled again, and one after the sums are
      stored.
  - for: [own-tiles]
    text: >-
      A block of 256 threads has 8 warps. If only blockIdx chooses the tile, all 8 compute the same sums. In a block
      with one dimension, the warp's number is threadIdx.x / 32.
  - for: [output]
    text: >-
      The fragment of sums must hold float, even for one step. A half cannot hold every whole number above 2048, and
      holds no number above 65504.
