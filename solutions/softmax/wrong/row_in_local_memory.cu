// fails: two-reads
// It reads x once, but then makes two more passes over a copy in local memory, which is a part of global memory.
#include <cfloat>

constexpr int kBlock = 256;

// The sum of `value` over the block. Every thread must call it, and every thread gets the result.
__device__ float block_sum(float value) {
  __shared__ float of_warp[kBlock / 32];
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  float result = 0;
  for (int warp = 0; warp < kBlock / 32; ++warp) result += of_warp[warp];
  __syncthreads();  // The next call may write to of_warp again.
  return result;
}

// The largest `value` in the block. Every thread must call it, and every thread gets the result.
__device__ float block_max(float value) {
  __shared__ float of_warp[kBlock / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  for (int warp = 0; warp < kBlock / 32; ++warp) value = fmaxf(value, of_warp[warp]);
  __syncthreads();  // The next call may write to of_warp again.
  return value;
}

__global__ void softmax(const float* x, float* y, int columns) {
  const float* in = x + blockIdx.x * columns;
  float* out = y + blockIdx.x * columns;

  float own[65536 / kBlock];
  float largest = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < columns; i += kBlock) {
    own[i / kBlock] = in[i];
    largest = fmaxf(largest, own[i / kBlock]);
  }
  const float row_largest = block_max(largest);
  for (int i = threadIdx.x; i < columns; i += kBlock) sum += expf(own[i / kBlock] - row_largest);
  const float scale = 1 / block_sum(sum);

  for (int i = threadIdx.x; i < columns; i += kBlock) out[i] = expf(own[i / kBlock] - row_largest) * scale;
}

void solve(const float* x, float* y, int rows, int columns) {
  softmax<<<rows, kBlock>>>(x, y, columns);
  cudaDeviceSynchronize();
}
