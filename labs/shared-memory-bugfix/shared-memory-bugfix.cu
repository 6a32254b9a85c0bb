// This program has five bugs. Grade it, fix the first error, and repeat. README.md explains the lab.
#include <algorithm>
#include <vector>

constexpr int kChunk = 256;  // 256 floats are 128 points
constexpr int kBlock = 64;

// Each thread squares the difference of one coordinate. Then each even thread adds its neighbour's square to its own.
__global__ void distances(const float* from, const float* to, float* out, int length) {
  extern __shared__ float squares[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) {
    const float step = from[i] - to[i];
    squares[i] = step * step;
  }
  __syncthreads();
  if (i < length && i % 2 == 0) out[i / 2] = sqrtf(squares[i] + squares[i + 1]);
}

void solve(const float* from, const float* to, float* distance, int points) {
  const int total = 2 * points;
  float* results = nullptr;
  float *d_from, *d_to, *d_out, *staged;
  cudaMalloc(&d_from, total * sizeof(float));
  cudaMalloc(&d_to, total * sizeof(float));
  cudaMalloc(&d_out, points * sizeof(float));
  cudaMallocHost(&staged, points * sizeof(float));

  const int blocks = kChunk / kBlock;
  const size_t shared = kBlock * sizeof(float);
  std::vector<cudaStream_t> streams((total + kChunk - 1) / kChunk);
  for (size_t k = 0; k < streams.size(); ++k) {
    cudaStreamCreate(&streams[k]);
    const int first = k * kChunk;
    const int length = std::min(kChunk, total - first);
    const size_t bytes = kChunk * sizeof(float);
    cudaMemcpyAsync(d_from + first, from + first, bytes, cudaMemcpyHostToDevice, streams[k]);
    cudaMemcpyAsync(d_to + first, to + first, bytes, cudaMemcpyHostToDevice, streams[k]);
    distances<<<blocks, kBlock, shared, streams[k]>>>(d_from + first, d_to + first, staged + first / 2, total);
    cudaMemcpyAsync(staged + first / 2, d_out + first / 2, bytes / 2, cudaMemcpyDeviceToHost, streams[k]);
  }
  cudaDeviceSynchronize();

  for (int p = 0; p < points; ++p) results[p] = staged[p];

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(d_from);
  cudaFree(d_to);
  cudaFree(d_out);
  cudaFreeHost(staged);
}
