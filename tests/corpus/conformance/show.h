// For programs that print what each runtime call answers.
#pragma once
#include <cstdio>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))
#define MUST(call)                                                             \
  do {                                                                         \
    const cudaError_t error_ = (call);                                         \
    if (error_) printf("UNEXPECTED %s: %s\n", #call, cudaGetErrorName(error_)); \
  } while (0)

// CUDA 13 gave the graph functions an argument for the edges' data.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

inline int first_of(const int* device) {
  int value = -1;
  MUST(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
