// fails: in-flight
// Only one of a step's 16 products is done while the next tile is in flight.
#include <cuda_pipeline.h>

constexpr int kTile = 16;

struct Tiles {
  float a[kTile][kTile];
  float b[kTile][kTile];
};

// Fetches this thread's element of each tile. `base` says where the tiles start along k.
__device__ void fetch(Tiles& tiles, const float* a, const float* b, int m, int n, int k, int base) {
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  if (row < m && base + x < k) {
    __pipeline_memcpy_async(&tiles.a[y][x], &a[row * k + base + x], sizeof(float));
  } else {
    tiles.a[y][x] = 0;
  }
  if (base + y < k && column < n) {
    __pipeline_memcpy_async(&tiles.b[y][x], &b[(base + y) * n + column], sizeof(float));
  } else {
    tiles.b[y][x] = 0;
  }
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Tiles tiles[2];
  fetch(tiles[0], a, b, m, n, k, 0);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  float sum = 0;
  for (int base = 0, now = 0; base < k; base += kTile, now = 1 - now) {
    if (base + kTile < k) fetch(tiles[1 - now], a, b, m, n, k, base + kTile);
    __pipeline_commit();
    sum += tiles[now].a[threadIdx.y][0] * tiles[now].b[0][threadIdx.x];
    __pipeline_wait_prior(0);
    for (int s = 1; s < kTile; ++s) sum += tiles[now].a[threadIdx.y][s] * tiles[now].b[s][threadIdx.x];
    __syncthreads();
  }
  const int row = blockIdx.y * kTile + threadIdx.y, column = blockIdx.x * kTile + threadIdx.x;
  if (row < m && column < n) c[row * n + column] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  multiply<<<grid, dim3(kTile, kTile)>>>(a, b, c, m, n, k);
  cudaDeviceSynchronize();
}
