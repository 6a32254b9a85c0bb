// A thread for each element of a padded 16 by 16 tile, which is transposed as it is stored.
#include <cuda_runtime.h>

template <int kSide>
__global__ void flip(const float* source, float* target, int height, int width) {
  __shared__ float square[kSide][kSide + 1];
  int x = blockIdx.x * kSide + threadIdx.x;
  int y = blockIdx.y * kSide + threadIdx.y;
  square[threadIdx.x][threadIdx.y] = x < width && y < height ? source[y * width + x] : 0.0f;
  __syncthreads();
  x = blockIdx.y * kSide + threadIdx.x;
  y = blockIdx.x * kSide + threadIdx.y;
  if (x < height && y < width) target[y * height + x] = square[threadIdx.y][threadIdx.x];
}

void solve(const float* in, float* out, int rows, int columns) {
  flip<16><<<dim3((columns + 15) / 16, (rows + 15) / 16), dim3(16, 16)>>>(in, out, rows, columns);
  cudaDeviceSynchronize();
}
