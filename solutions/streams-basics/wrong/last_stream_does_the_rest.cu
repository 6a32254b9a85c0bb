// fails: slices
// Every stream gets one element, and the last one also gets all the others.
#include <vector>

__global__ void add(const int* a, const int* b, int* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

void solve(const int* a, const int* b, int* c, int n, int num_streams) {
  std::vector<cudaStream_t> streams(num_streams);
  for (int s = 0; s < num_streams; ++s) {
    cudaStreamCreate(&streams[s]);
    const int count = s + 1 < num_streams ? 1 : n - s;
    add<<<(count + 255) / 256, 256, 0, streams[s]>>>(a + s, b + s, c + s, count);
  }
  cudaDeviceSynchronize();
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}
