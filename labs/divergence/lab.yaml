format: 1
title: Keep the threads of a warp together
order: 47
part: Memory and speed
signature: void solve(const unsigned* in, unsigned* out, int n, int rounds)
provided: scramble.cuh
memory: device

arrays:
  in: {size: n, values: {uniform: [0, 4000000000]}}
  out: n

cases:
  one: {n: 1, rounds: 1}
  under-a-frame: {n: 3, rounds: 2}
  over-a-warp: {n: 34, rounds: 5}
  over-four-warps: {n: 129, rounds: 3}
  over-a-block: {n: 1030, rounds: 7}
  over-a-million: {n: 1060003, rounds: 1}
  many-rounds: {n: 100003, rounds: 100}
hidden_cases:
  whole-blocks: {n: 2048, rounds: 9}
gpu_cases:
  large: {n: 1000003, rounds: 200}
timed: many-rounds
speedup: 2

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  # The limit is for each sample and not for each branch, because the loops add many branches that never diverge.
  same-path:
    title: the threads of a warp take the same path
    points: 6
    when: n >= 100000 and rounds >= 100
    needs: [output, on-device]
    rules:
      - counter: {of: divergent_branches, at_most: n / 50}
      # Two channels in a warp give 16. Needless work that lifts this to 24 breaks the limit of the next check.
      - counter: {of: thread_instructions, per: instructions, at_least: 24}
    help: give all 32 threads of a warp samples of the same channel, and use blocks whose size is a multiple of 32
  no-wasted-work:
    title: a sample does not go through all four functions
    points: 4
    when: n >= 100000 and rounds >= 100
    needs: same-path
    rules:
      # A round has 6 instructions. A loop that chooses again in each round has about 14, and all four channels need 24.
      - counter: {of: thread_instructions, at_most: 20 * rounds * n}
    help: choose the channel before the loop over the rounds, and call only that channel's function
  many-blocks:
    title: many blocks and threads share the work on a long recording
    points: 0
    essential: true
    when: n >= 1000000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.1}
      - work-share: {busiest: thread, at_most: 0.001}
    help: give each thread one sample, or one sample of each channel

hints:
  - >-
    Keep the `if` and the four functions. Change only which sample a thread takes. Start by computing two numbers from
    the thread's index in the grid: its warp (index / 32) and its lane (index % 32).
  - for: [same-path, no-wasted-work]
    text: >-
      Let the channel depend only on the warp, as in warp % 4. The samples of channel c are c, c + 4, c + 8 and so on,
      so the next lane takes the sample that is 4 further on.
  - for: [output, global-race]
    text: >-
      Warps 0 to 3 cover samples 0 to 127, and warps 4 to 7 cover samples 128 to 255. So a thread's sample is
      warp / 4 * 128 + 4 * lane + channel.
  - for: [output, out-of-bounds]
    text: >-
      Compare the sample's index with n, not the thread's index. Also launch whole groups of four warps. Even when n is
      3, you need warps 0, 1 and 2.
