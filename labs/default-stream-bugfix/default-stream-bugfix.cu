// The output is right, but the parts run one after another. Three calls cause this. README.md explains the lab.
#include <vector>

constexpr int kBlock = 256;

__global__ void add_squares(const int* x, int* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += x[i] * x[i];
}

__global__ void add_multiples(const int* x, int* y, int count, int factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += factor * x[i];
}

void issue_part(const int* x, int* y, int* d_x, int* d_y, int count, cudaStream_t stream) {
  const size_t bytes = count * sizeof(int);
  const int blocks = (count + kBlock - 1) / kBlock;
  cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
  cudaMemset(d_y, 0, bytes);
  add_squares<<<blocks, kBlock, 0, stream>>>(d_x, d_y, count);
  add_multiples<<<blocks, kBlock, 0>>>(d_x, d_y, count, 3);
  cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost);
}

void solve(const int* x, int* y, int n, int parts) {
  int *d_x, *d_y;
  cudaMalloc(&d_x, n * sizeof(int));
  cudaMalloc(&d_y, n * sizeof(int));
  std::vector<cudaStream_t> streams(parts);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  for (int part = 0; part < parts; ++part) {
    const int first = static_cast<long long>(n) * part / parts;
    const int count = static_cast<long long>(n) * (part + 1) / parts - first;
    issue_part(x + first, y + first, d_x + first, d_y + first, count, streams[part]);
  }

  cudaDeviceSynchronize();
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(d_x);
  cudaFree(d_y);
}
