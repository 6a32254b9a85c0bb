// fails: device-faults
// There are no page faults, but `totals` goes to the GPU and back on every day.
#include <cuda_runtime.h>

__global__ void add_day(const int* rain, int* totals, int stations) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s < stations) totals[s] += rain[s];
}

int solve(const int* rain, int* totals, int stations, int days) {
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
  cudaMemLocation host = {cudaMemLocationTypeHost, 0};
  const size_t bytes = stations * sizeof(int);
  for (int s = 0; s < stations; ++s) totals[s] = 0;
  cudaMemPrefetchAsync(rain, bytes * days, gpu, 0);
  for (int day = 0; day < days; ++day) {
    cudaMemPrefetchAsync(totals, bytes, gpu, 0);
    add_day<<<(stations + 255) / 256, 256>>>(rain + day * stations, totals, stations);
    cudaMemPrefetchAsync(totals, bytes, host, 0);
    cudaDeviceSynchronize();
  }
  int largest = 0;
  for (int s = 0; s < stations; ++s)
    if (totals[s] > largest) largest = totals[s];
  return largest;
}
