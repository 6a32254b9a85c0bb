// One launch: each warp scans a span, waits for the span before it to publish its total, and publishes its own.
#include <cuda_runtime.h>

constexpr int kRows = 16;
constexpr int kSpan = 32 * kRows;

struct Link {
  int total;
  volatile int ready;
};

__global__ void chained_scan(const int* in, int* out, int n, int* next_span, Link* links) {
  const int lane = threadIdx.x;
  // Spans are given out in the order that blocks start, so the one that is waited for is always running.
  const int span = __shfl_sync(~0u, lane == 0 ? atomicAdd(next_span, 1) : 0, 0);

  int scanned[kRows], carry = 0;
  for (int row = 0; row < kRows; ++row) {
    const int i = span * kSpan + row * 32 + lane;
    int value = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d <<= 1) value += __shfl_up_sync(~0u, value, d) * (lane >= d);
    scanned[row] = carry + value;
    carry += __shfl_sync(~0u, value, 31);
  }

  int before = 0;
  if (lane == 0) {
    if (span > 0) {
      while (links[span - 1].ready == 0) {
      }
      __threadfence();
      before = links[span - 1].total;
    }
    links[span].total = before + carry;
    __threadfence();
    links[span].ready = 1;
  }
  before = __shfl_sync(~0u, before, 0);
  for (int row = 0; row < kRows; ++row) {
    const int i = span * kSpan + row * 32 + lane;
    if (i < n) out[i] = before + scanned[row];
  }
}

void solve(const int* in, int* out, int n) {
  const int spans = (n + kSpan - 1) / kSpan;
  Link* links;
  cudaMalloc(&links, (spans + 1) * sizeof(Link));
  cudaMemset(links, 0, (spans + 1) * sizeof(Link));
  chained_scan<<<spans, 32>>>(in, out, n, &links[spans].total, links);
  cudaDeviceSynchronize();
  cudaFree(links);
}
