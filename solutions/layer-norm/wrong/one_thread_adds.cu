// fails: shared-sums
// The threads load the row together, but then they all wait while thread 0 adds it up.
#include <cuda_runtime.h>

constexpr int kBlock = 256;
constexpr float kEpsilon = 1e-5F;

__global__ void add_and_normalize(const float* x, const float* residual, const float* gamma, const float* beta,
                                  float* y, int columns) {
  extern __shared__ float z[];
  __shared__ float mean, scale;
  const int first = blockIdx.x * columns;

  for (int i = threadIdx.x; i < columns; i += kBlock) z[i] = x[first + i] + residual[first + i];
  __syncthreads();
  if (threadIdx.x == 0) {
    double sum = 0;
    for (int i = 0; i < columns; ++i) sum += z[i];
    mean = sum / columns;
    float squares = 0;
    for (int i = 0; i < columns; ++i) squares += (z[i] - mean) * (z[i] - mean);
    scale = rsqrtf(squares / columns + kEpsilon);
  }
  __syncthreads();

  for (int i = threadIdx.x; i < columns; i += kBlock) y[first + i] = (z[i] - mean) * scale * gamma[i] + beta[i];
}

void solve(const float* x, const float* residual, const float* gamma, const float* beta, float* y, int rows,
           int columns) {
  add_and_normalize<<<rows, kBlock, columns * sizeof(float)>>>(x, residual, gamma, beta, y, columns);
  cudaDeviceSynchronize();
}
