format: 1
title: Breadth-first search with a frontier
order: 106
part: Patterns
signature: void solve(const int* edge_start, const int* neighbours, int* distance, int vertices, int edges, int source)
memory: device

hooks:
  inputs: make_graph

arrays:
  edge_start: {size: vertices + 1, values: hook}
  neighbours: {size: edges, values: hook}  # `edges` has no value of its own, so it becomes this array's length.
  distance: {size: vertices, values: -1}

# hooks.cpp explains these.
variables:
  source: hook
  degree: 6
  source_degree: 3
  reach: vertices

cases:
  one: {vertices: 1, source_degree: 1}
  small: {vertices: 8, degree: 2, reach: 3}
  chain: {vertices: 33, degree: 0, source_degree: 1, reach: 1}
  # Many vertices find the same neighbour on the same level.
  dense: {vertices: 255, degree: 80}
  mostly-unreachable: {vertices: 257, degree: 1, reach: 20}
  hub: {vertices: 3001, source_degree: 2500}
  # About 700 levels, each with a frontier of about 25 vertices.
  deep: {vertices: 20011, reach: 28}
  # Few levels, and frontiers of more than 10,000 vertices. With so many first edges, the search cannot end by chance.
  wide: {vertices: 70001, degree: 10, source_degree: 40}
hidden_cases:
  over-the-largest-block: {vertices: 2049, degree: 12, reach: 700}
gpu_cases:
  large: {vertices: 3999999, reach: 4000}
timed: deep
speedup: 2

# A search that never ends is stopped early.
limits: {warp_instructions: 300000000, operations: 200000}

# A check that the stub already passes has no points. Failing it costs a penalty, or all points if essential.
checks:
  output: {points: 0}
  findings: {points: 0, penalty: 4}
  finished: {points: 0, penalty: 1}
  released: {points: 0, penalty: 1}
  frontier:
    title: each level looks only at its frontier
    points: 10
    when: vertices >= 20000
    needs: [output, on-device]
    rules:
      # Not the number of loads, because every thread of a fixed grid may load the frontier's size on every level.
      - footprint: {unit: ints, at_most: 16 * (vertices + edges)}
      # One launch that loops over the levels has a small footprint, however often it goes through the graph.
      - counter: {of: global_load_sectors, buffer: [distance, neighbours], at_most: 16 * (vertices + edges)}
      # The first sector of a request is free, so that every warp of a fixed grid may load the frontier's size.
      - counter: {of: global_load_sectors, minus: global_load_requests, at_most: 8 * (vertices + edges)}
      - footprint: {for: memsets, unused_too: true, unit: ints, at_most: 4 * (vertices + edges)}
      - footprint: {for: copies, unused_too: true, unit: ints, at_most: 4 * (vertices + edges)}
      - footprint: {for: device_copies, unused_too: true, unit: ints, at_most: 4 * (vertices + edges)}
    help: >-
      keep the frontier as a list of vertices. Inside the loop, do not read, clear or copy one element for each vertex
      of the graph. A list needs no clearing: set only its size to 0
  many-threads:
    title: several threads share the work on a small frontier too
    points: 0
    essential: true
    when: vertices >= 20000 and reach < vertices
    needs: [output, on-device]
    rules:
      - work-share: {busiest: thread, at_most: 0.75}
    help: give each vertex of the frontier its own thread, even if the frontier is small
  many-blocks:
    title: many blocks and threads share the work on a large frontier
    points: 0
    essential: true
    when: vertices >= 50000 and reach >= vertices
    needs: [output, on-device]
    rules:
      - counter: {of: global_load_bytes, buffer: neighbours, unit: ints, at_least: floor(edges / 2)}
      - work-share: {busiest: block, at_most: 0.75}
      - work-share: {busiest: thread, at_most: 0.05}
    help: follow the edges in a kernel, and give each vertex of the frontier its own thread, in as many blocks as needed
  own-kernels:
    title: the libraries Thrust and CUB are not used
    points: 0
    essential: true
    rules:
      - forbidden: {headers: [thrust/, cub/]}
    help: in a real project a library is a good choice, but in this lab you learn to write the kernel yourself

hints:
  - >-
    Keep the arrays and the loop of the starting code, but change what frontier and next mean. They now hold the numbers
    of vertices, one after another. Start with the first frontier. It is a list with one element, the source.
  - for: [frontier]
    text: >-
      Pass size to the kernel, and launch only enough blocks for size threads. Thread i does nothing if i >= size.
      Otherwise, its vertex is frontier[i].
  - for: [output, uninitialized-read]
    text: >-
      atomicAdd(next_size, 1) returns the old size, which is a free place in next. Store the neighbour there. Remember
      to set next_size to 0 before each level.
  - for: [global-race, out-of-bounds]
    text: >-
      Only the thread for which atomicCAS returns -1 may add the neighbour to next. With an ordinary if and a store, two
      threads can both add it, and then the list can become longer than its array.
