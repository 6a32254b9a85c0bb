// fails: linear-memory
// It allocates scores for only 128 queries at a time, but every score still goes through global memory.
#include <cfloat>

constexpr int kDim = 32;               // Floats in each query, key and value.
constexpr float kScale = 0.17677670F;  // 1 / sqrt(kDim)
constexpr int kPiece = 128;            // Queries whose scores are stored at one time.

// In all three kernels, blockIdx.z is the head and blockIdx.y is the query's place in the piece.
__device__ float* own_row(float* scores, int n) { return scores + (blockIdx.z * kPiece + blockIdx.y) * n; }

__global__ void find_scores(const float* q, const float* k, float* scores, int n, int base, bool causal) {
  const int key = blockIdx.x * blockDim.x + threadIdx.x;
  if (key >= n) return;
  const size_t first = blockIdx.z * n, query = first + base + blockIdx.y;
  float score = 0;
  for (int d = 0; d < kDim; ++d) score += q[query * kDim + d] * k[(first + key) * kDim + d];
  own_row(scores, n)[key] = causal && key > base + blockIdx.y ? -FLT_MAX : score * kScale;
}

// One warp turns a row of scores into weights.
__global__ void softmax(float* scores, int n) {
  float* row = own_row(scores, n);
  float largest = -FLT_MAX, sum = 0;
  for (int key = threadIdx.x; key < n; key += 32) largest = fmaxf(largest, row[key]);
  for (int lanes = 16; lanes > 0; lanes /= 2) largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, lanes));
  for (int key = threadIdx.x; key < n; key += 32) sum += expf(row[key] - largest);
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(0xffffffff, sum, lanes);
  for (int key = threadIdx.x; key < n; key += 32) row[key] = expf(row[key] - largest) / sum;
}

__global__ void mix_values(float* weights, const float* v, float* out, int n, int base) {
  const size_t first = blockIdx.z * n, query = first + base + blockIdx.y;
  float sum = 0;
  for (int key = 0; key < n; ++key) sum += own_row(weights, n)[key] * v[(first + key) * kDim + threadIdx.x];
  out[query * kDim + threadIdx.x] = sum;
}

// Each array has heads * n rows of kDim floats, and is in device memory.
void solve(const float* q, const float* k, const float* v, float* out, int heads, int n, bool causal) {
  float* scores;
  cudaMalloc(&scores, sizeof(float) * heads * kPiece * n);
  for (int base = 0; base < n; base += kPiece) {
    const int queries = min(kPiece, n - base);
    find_scores<<<dim3((n + 63) / 64, queries, heads), 64>>>(q, k, scores, n, base, causal);
    softmax<<<dim3(1, queries, heads), 32>>>(scores, n);
    mix_values<<<dim3(1, queries, heads), kDim>>>(scores, v, out, n, base);
  }
  cudaDeviceSynchronize();
  cudaFree(scores);
}
