#include <cuda_runtime.h>

__global__ void to_grey(const unsigned char* rgb, size_t rgb_pitch, unsigned char* grey, size_t grey_pitch, int width,
                        int height) {
  // TODO: find this thread's pixel, and convert it if it is inside the image.
}

// Both images are in device memory. The pitches are in bytes.
void solve(const unsigned char* rgb, size_t rgb_pitch, unsigned char* grey, size_t grey_pitch, int width, int height) {
  // TODO: launch `to_grey` with enough blocks to cover the image, and wait until it has finished.
}
