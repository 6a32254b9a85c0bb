format: 1
title: Managed memory without page faults
order: 76
part: Memory and speed
signature: int solve(const int* rain, int* totals, int stations, int days)
memory: managed

arrays:
  rain: {size: [days, stations], values: {uniform: [0, 1000000]}}
  totals: stations

cases:
  one: {stations: 1, days: 1}
  under-a-block: {stations: 255, days: 2}
  over-a-block: {stations: 257, days: 7}
  over-a-page: {stations: 16385, days: 2}
  many-pages: {stations: 400009, days: 3}
hidden_cases:
  a-month: {stations: 3, days: 31}
gpu_cases:
  large: {stations: 3999999, days: 4}
timed: many-pages
speedup: 1.3

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 50000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {title: "the host leaves busy data alone, and there is no other error", points: 0, penalty: 6}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  in-place:
    title: the kernels work on the managed arrays, not on copies
    points: 0
    essential: true
    when: stations >= 400000
    needs: [output, on-device]
    rules:
      - memory-held: {of: [device, managed], unit: ints, at_most: stations / 2}
      - memory-held: {of: pinned, unit: ints, at_most: 1.5 * stations}  # The host may download the totals.
      # Not all of `rain`, because the host may start the totals with the first day.
      - counter: {of: global_load_bytes, buffer: rain, unit: ints, at_least: days * stations / 2}
    help: >-
      let the kernels add up the days. Give them `rain` and `totals` themselves, and move these with cudaMemPrefetchAsync
  device-faults:
    title: the GPU finds its pages ready
    points: 6
    when: stations >= 400000
    needs: [output, on-device]
    rules:
      - page-faults: {by: device, unit: ints, at_most: stations / 2}
      # Both arrays may go to the GPU and back once. The rest is for pages that two prefetches share.
      - pages-moved: {unit: ints, at_most: (2 * days + 2.5) * stations}
    help: >-
      prefetch both arrays to the GPU once, after the host has last touched them and before the first launch. Leave
      them there until the last launch
  host-faults:
    title: the host finds its pages ready
    points: 4
    when: stations >= 400000
    needs: [output, on-device]
    rules:
      - page-faults: {by: host, unit: ints, at_most: stations / 2}
    help: >-
      the host touches an array that is on the GPU. If that line is before the launches, prefetch to the GPU only after
      it. If it is after them, prefetch `totals` to the host first, and wait
  many-blocks:
    title: many blocks and threads share the work on many stations
    points: 0
    essential: true
    when: stations >= 400000
    needs: [output, on-device]
    rules:
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: keep one thread for each station

hints:
  - >-
    You do not need to change the kernel. Go through `solve` line by line, and write down who touches each array: the
    host or the GPU. Each time that changes, you need a prefetch. There are three such places.
  - for: [device-faults, api-error]
    text: >-
      After `cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};`, the call
      `cudaMemPrefetchAsync(totals, stations * sizeof(int), gpu, 0);` moves `totals`. `rain` is `days` times as large.
  - for: [device-faults, host-faults]
    text: >-
      The loop that clears `totals` runs on the host, and pulls the pages back. Prefetch after that loop, not before it.
  - for: [host-faults]
    text: After the last launch, prefetch `totals` to the location {cudaMemLocationTypeHost, 0}.
  - for: [host-race, finished]
    text: >-
      A prefetch returns immediately, as a launch does. Keep cudaDeviceSynchronize() between the last prefetch and the
      loop that reads `totals`.
