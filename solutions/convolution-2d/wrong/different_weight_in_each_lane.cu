// fails: same-address
// Each thread starts at another weight, so the threads of a warp take turns at constant memory.
#include <cuda_runtime.h>

constexpr int kRadius = 3;
constexpr int kSide = 2 * kRadius + 1;  // The filter has kSide * kSide weights.
constexpr int kTileWidth = 32, kTileHeight = 16;  // The outputs of one block.
constexpr int kColumns = kTileWidth + 2 * kRadius, kRows = kTileHeight + 2 * kRadius;

__constant__ float weights[kSide * kSide];

__global__ void convolve(const float* in, float* out, int width, int height) {
  __shared__ float tile[kRows][kColumns];
  const int left = blockIdx.x * kTileWidth, top = blockIdx.y * kTileHeight;
  for (int slot = threadIdx.y * kTileWidth + threadIdx.x; slot < kRows * kColumns; slot += kTileWidth * kTileHeight) {
    const int r = slot / kColumns, c = slot % kColumns;
    const int row = top - kRadius + r, column = left - kRadius + c;
    const bool inside = row >= 0 && row < height && column >= 0 && column < width;
    tile[r][c] = inside ? in[row * width + column] : 0.0f;
  }
  __syncthreads();

  float sum = 0;
  for (int step = 0; step < kSide * kSide; ++step) {
    const int k = (step + threadIdx.x) % (kSide * kSide);
    sum += weights[k] * tile[threadIdx.y + k / kSide][threadIdx.x + k % kSide];
  }
  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = sum;
}

void solve(const float* in, const float* filter, float* out, int width, int height) {
  cudaMemcpyToSymbol(weights, filter, sizeof(weights));
  const dim3 grid((width + kTileWidth - 1) / kTileWidth, (height + kTileHeight - 1) / kTileHeight);
  convolve<<<grid, dim3(kTileWidth, kTileHeight)>>>(in, out, width, height);
  cudaDeviceSynchronize();
}
