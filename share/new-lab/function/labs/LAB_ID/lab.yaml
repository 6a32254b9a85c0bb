# Every key is explained in docs/lab-yaml.md.
format: 1
title: Scale an array
order: LAB_ORDER
signature: void solve(const float* x, float* y, float factor, int n)
memory: pageable

arrays:
  x: {size: n, values: {uniform: [-100, 100]}}
  y: n

variables:
  factor: {uniform: [2, 10]}

cases:
  one: {n: 1}
  under-a-block: {n: 255}
  over-a-block: {n: 257}
  many-blocks: {n: 20011}
hidden_cases:
  over-the-largest-block: {n: 1025}
gpu_cases:
  large: {n: 1 << 24}

# Beside these, the built-in checks apply: output, findings, on-device, finished and released.
checks:
  many-blocks:
    title: a long array is shared among several blocks
    points: 4
    when: n >= 20000
    rules:
      - launch-shape: {largest: blocks, at_least: 2}
    help: give each element a thread of its own

hints:
  - Allocate on the device, upload, launch, download and free.
  - for: [findings, out-of-bounds]
    text: The last block has spare threads, which must do nothing.
