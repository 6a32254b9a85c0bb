#include <cuda_runtime.h>

__global__ void add(const float* a, const float* b, float* c, int n) {
  // TODO: compute this thread's index i. If i is less than n, add the two elements.
}

// a, b and c are in host memory.
void solve(const float* a, const float* b, float* c, int n) {
  // TODO: allocate three arrays on the device, and upload a and b.
  // TODO: launch `add` with enough blocks for n elements.
  // TODO: download the sums into c, and free the arrays.
}
