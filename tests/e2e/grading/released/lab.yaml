# Stored by the first release, like the files beside it. Later releases must open them as they are.
format: 1
title: Scale an array
order: 10
signature: void solve(const float* x, float* y, float factor, int n)
files: [x.cu]
memory: pinned
default_stream: legacy
tolerance: {relative: 1e-5, absolute: 1e-6}
arrays:
  x: {size: n, values: {uniform: [-100, 100]}, direction: in}
  y: n
variables:
  factor: {uniform: [2, 10]}
cases:
  one: {n: 1, x: 7}
  some: {n: 3000}
gpu_cases:
  large: {n: 1 << 20}
timed: some
checks:
  output: {points: 5, partial: true, essential: false}
  released: false
  many-blocks:
    title: a long array is shared among several blocks
    points: 4
    when: n >= 2000
    needs: [output, on-device]
    rules:
      - launch-shape: {largest: blocks, at_least: 2}
    help: give each element a thread of its own
  fast: {title: it is fast, points: 3, speed: {full: 1.5, none: 3}}
hints:
  - Begin with a kernel.
  - {for: [many-blocks, out-of-bounds], text: The last block has spare threads.}
limits: {run_seconds: 10, output_bytes: 1 << 20}
