# Every key is explained in docs/lab-yaml.md.
format: 1
title: Scale an array
order: LAB_ORDER
signature: __global__ void scale(const float* x, float* y, float factor, int n)
launch:
  grid: ceil_div(n, 256)
  block: 256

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

hints:
  - A thread's element is blockIdx.x * blockDim.x + threadIdx.x.
  - for: [findings, out-of-bounds]
    text: The last block has spare threads, which must do nothing.
