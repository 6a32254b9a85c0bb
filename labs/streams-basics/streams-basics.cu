// Add two vectors, with one slice on each of num_streams streams. README.md explains the lab.
#include <vector>

__global__ void add(const int* a, const int* b, int* c, int count) {
  // TODO: each thread adds one element. Threads past the end of the slice must do nothing.
}

void solve(const int* a, const int* b, int* c, int n, int num_streams) {
  // TODO: allocate device memory, and create the streams.

  // TODO: for each slice, upload a and b, launch `add`, and download c. Do all this on the slice's stream.

  // TODO: wait for the streams, and release everything.
}
