format: 1
title: Sum an array
signature: void solve(const int* in, int* sum, int n)
memory: device
arrays: {in: {size: n, values: {integers: [1, 9]}}, sum: {size: 1, values: 0}}
cases: {small: {n: 300}}
