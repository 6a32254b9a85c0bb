# Every key is explained in docs/lab-yaml.md.
format: 1
title: Square some numbers
order: LAB_ORDER
program: true

cases:
  one: {input: 1 3, output: 9}
  several: {input: 4 1.5 -2 0 10}  # With no `output`, reference.cpp prints it.

hints:
  - Read the numbers, upload them, launch, download, and print.
  - for: [findings, out-of-bounds]
    text: The last block has spare threads, which must do nothing.
