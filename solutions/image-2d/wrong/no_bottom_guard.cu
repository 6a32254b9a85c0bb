// fails: findings
// Threads below the image write past its end.
#include <cuda_runtime.h>

__global__ void to_grey(const unsigned char* rgb, size_t rgb_pitch, unsigned char* grey, size_t grey_pitch, int width,
                        int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width) return;
  const unsigned char* pixel = rgb + y * rgb_pitch + 3 * x;
  grey[y * grey_pitch + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256;
}

void solve(const unsigned char* rgb, size_t rgb_pitch, unsigned char* grey, size_t grey_pitch, int width, int height) {
  const dim3 block(32, 8);
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  to_grey<<<grid, block>>>(rgb, rgb_pitch, grey, grey_pitch, width, height);
  cudaDeviceSynchronize();
}
