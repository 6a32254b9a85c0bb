// fails: many-blocks
// The loads are right, but two blocks of one warp go through the whole range.
#include <cuda_runtime.h>

constexpr int kThreads = 32;

__global__ void find_momentum(const float* mass, const float* speed, float* momentum, int first, int count) {
  const int head = min((4 - first % 4) % 4, count);  // The elements before the first multiple of 4.
  const int groups = (count - head) / 4;
  const int tail = (count - head) % 4;
  const int t = blockIdx.x * blockDim.x + threadIdx.x;

  for (int group = t; group < groups; group += gridDim.x * blockDim.x) {
    const int i = first + head + 4 * group;
    const float4 m = *reinterpret_cast<const float4*>(mass + i);
    const float4 s = *reinterpret_cast<const float4*>(speed + i);
    *reinterpret_cast<float4*>(momentum + i) = make_float4(m.x * s.x, m.y * s.y, m.z * s.z, m.w * s.w);
  }
  if (t < head) {
    const int i = first + t;
    momentum[i] = mass[i] * speed[i];
  }
  if (t < tail) {
    const int i = first + head + 4 * groups + t;
    momentum[i] = mass[i] * speed[i];
  }
}

void solve(const float* records, const float* mass, const float* speed, float* momentum, int first, int count) {
  find_momentum<<<2, kThreads>>>(mass, speed, momentum, first, count);
  cudaDeviceSynchronize();
}
