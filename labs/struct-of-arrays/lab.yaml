format: 1
title: Arrays in place of structs, and vector loads
order: 45
part: Memory and speed
signature: void solve(const float* records, const float* mass, const float* speed, float* momentum, int first, int count)
memory: device

# Both layouts must hold the same particles, so the values are formulas with random factors.
arrays:
  records: {size: [n, 8], values: "column == 3 ? 1 + row * a % 997 : column == 6 ? 1 + row * b % 1009 : 7"}
  mass: {size: n, values: 1 + i * a % 997}
  speed: {size: n, values: 1 + i * b % 1009}
  momentum: {size: n, values: -1}

variables:
  a: {integers: [100, 900]}
  b: {integers: [100, 900]}
  after: 0
  n: first + count + after

cases:
  one: {first: 0, count: 1}
  inside-a-group: {first: 1, count: 2, after: 5}
  head-and-tail: {first: 2, count: 13, after: 1}
  whole-groups: {first: 4, count: 1024, after: 4}
  over-a-block: {first: 7, count: 1030}
  no-head: {first: 8, count: 20003, after: 2}
  many-blocks: {first: 1, count: 500009}
hidden_cases:
  no-group: {first: 1, count: 6, after: 1}
  no-tail: {first: 1027, count: 4097, after: 3}
gpu_cases:
  large: {first: 3, count: 7999999}
timed: many-blocks
speedup: 1.3

# A kernel that repeats all the work in every block is stopped early on the largest case.
limits: {warp_instructions: 50000000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  coalesced:
    title: loads and stores are coalesced
    points: 5
    when: count >= 20000
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_sectors, per: global_load_needed_sectors, at_most: 2.5}
      - counter: {of: global_store_sectors, per: global_store_needed_sectors, at_most: 2.5}
      - counter: {of: global_load_sectors, at_most: 0.75 * count}
      - counter: {of: global_loads, per: global_load_requests, at_least: 16}
    help: read `mass` and `speed`, not `records`, and give neighbouring threads neighbouring elements or groups of four
  vector-loads:
    title: nearly all loads are vector loads
    points: 5
    when: count >= 20000
    needs: coalesced
    rules:
      - counter: {of: global_load_bytes, per: global_loads, at_least: 12}
      # Needless vector loads raise the average. So does reading the data in another way, such as with atomics.
      - counter: {of: global_load_bytes, unit: floats, at_least: count, at_most: 6 * count}
      - memory-held: {of: [device, pinned, managed], unit: floats, at_most: count / 2}
    help: load both arrays as float4 where they are, and use single floats only for the head and the tail of the range
  many-blocks:
    title: many blocks and threads share the work on a long range
    points: 0
    essential: true
    when: count >= 500000
    needs: [output, on-device]
    rules:
      - no-repeated-work
      - work-share: {busiest: block, at_most: 0.1}
      - work-share: {busiest: thread, at_most: 0.001}
    help: give each group of four elements its own thread

hints:
  - for: [coalesced]
    text: >-
      Start with the layout. Pass `mass` and `speed` to the kernel in place of `particles`, and compute mass[i] *
      speed[i]. That alone passes the check "loads and stores are coalesced".
  - for: [vector-loads, coalesced]
    text: >-
      `float4 m = *reinterpret_cast<const float4*>(mass + i);` loads mass[i] to mass[i + 3] into m.x, m.y, m.z and m.w.
      Store the four results in the same way. Thread t takes group t, so you need a quarter as many threads.
  - for: [misaligned-access, vector-loads]
    text: >-
      When you load a float4, the index of its first float must be a multiple of 4. The head has (4 - first % 4) % 4
      elements, and the first group starts after it.
  - for: [output, out-of-bounds, api-error]
    text: >-
      Try first = 1 and count = 2 on paper. The head cannot be longer than count. There may be no group at all, but you
      must still launch at least one block.
  - for: [output, vector-loads]
    text: >-
      Let threads 0 to 2 of the grid also take one element of the head each, and one of the tail, if there are that
      many.
