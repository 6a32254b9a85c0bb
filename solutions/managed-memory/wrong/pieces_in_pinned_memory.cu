// fails: in-place
// The host passes pieces through a small pinned buffer, so no kernel touches the managed arrays.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>

__global__ void add_day(const int* rain, int* totals, int stations) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s < stations) totals[s] += rain[s];
}

int solve(const int* rain, int* totals, int stations, int days) {
  const int chunk = (stations + 1) / 2;
  int *r, *t;
  cudaMallocHost(&r, 2 * chunk * sizeof(int));
  t = r + chunk;
  for (int first = 0; first < stations; first += chunk) {
    const int c = std::min(chunk, stations - first);
    memset(t, 0, c * sizeof(int));
    for (int day = 0; day < days; ++day) {
      memcpy(r, rain + day * stations + first, c * sizeof(int));
      add_day<<<(c + 255) / 256, 256>>>(r, t, c);
      cudaDeviceSynchronize();
    }
    memcpy(totals + first, t, c * sizeof(int));
  }
  cudaFreeHost(r);
  int largest = 0;
  for (int s = 0; s < stations; ++s)
    if (totals[s] > largest) largest = totals[s];
  return largest;
}
