// Makes printf do nothing in device code. A GPU needs many seconds for millions of calls, which would turn a right
// answer with a debug printf into a timeout. Host code is compiled in a separate pass, without __CUDA_ARCH__, and still
// prints.
#pragma once

#ifdef __CUDA_ARCH__
#include <cstdio>

/// The arguments are still evaluated. Like the device's own printf, it returns how many there are.
template <class... Values>
__host__ __device__ inline int cudalab_no_printf(const char*, Values...) {
  return sizeof...(Values);
}

namespace std {
using ::cudalab_no_printf;
}

#define printf(...) cudalab_no_printf(__VA_ARGS__)
#endif
