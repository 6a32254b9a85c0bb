// Memory pools, and the asynchronous forms of 3D, symbol and peer copies.
#include <cstdint>

#include "show.h"

__device__ int table[4];

__global__ void twice(int* x) { x[threadIdx.x] *= 2; }
__global__ void negate_table() { table[threadIdx.x] = -table[threadIdx.x]; }

unsigned long long attribute(cudaMemPool_t pool, cudaMemPoolAttr which) {
  std::uint64_t value = 1;
  MUST(cudaMemPoolGetAttribute(pool, which, &value));
  return value;
}

void pools(cudaStream_t stream) {
  cudaMemPool_t usual, current, own;
  SHOW(cudaDeviceGetDefaultMemPool(&usual, 0));
  SHOW(cudaDeviceGetMemPool(&current, 0));
  printf("the default pool is current: %d\n", usual == current);
  SHOW(cudaMemPoolDestroy(usual));

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  MUST(cudaMemPoolCreate(&own, &properties));
  printf("threshold at first %llu\n", attribute(own, cudaMemPoolAttrReleaseThreshold));
  std::uint64_t threshold = 1 << 30;
  SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
  printf("threshold then %llu\n", attribute(own, cudaMemPoolAttrReleaseThreshold));
  SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &threshold));

  int* x;
  SHOW(cudaMallocFromPoolAsync(&x, 1 << 20, own, stream));
  MUST(cudaMemsetAsync(x, 1, 4, stream));
  twice<<<1, 1, 0, stream>>>(x);
  MUST(cudaStreamSynchronize(stream));
  printf("value %x; in use %llu, and %llu in the default pool\n", first_of(x),
         attribute(own, cudaMemPoolAttrUsedMemCurrent), attribute(usual, cudaMemPoolAttrUsedMemCurrent));
  MUST(cudaFreeAsync(x, stream));
  MUST(cudaStreamSynchronize(stream));
  printf("in use %llu, at most %llu\n", attribute(own, cudaMemPoolAttrUsedMemCurrent),
         attribute(own, cudaMemPoolAttrUsedMemHigh));
  SHOW(cudaMemPoolTrimTo(own, 0));
  printf("reserved after trimming %llu\n", attribute(own, cudaMemPoolAttrReservedMemCurrent));
  SHOW(cudaMemPoolDestroy(own));
  SHOW(cudaDeviceGraphMemTrim(0));
}

void volumes(cudaStream_t stream) {
  constexpr int kWidth = 6, kHeight = 3, kDepth = 2;
  unsigned char* host;
  cudaPitchedPtr volume;
  const cudaExtent whole = make_cudaExtent(kWidth, kHeight, kDepth);
  MUST(cudaMallocHost(&host, kWidth * kHeight * kDepth));
  MUST(cudaMalloc3D(&volume, whole));
  SHOW(cudaMemset3DAsync(volume, 1, whole, stream));
  SHOW(cudaMemset3DAsync(volume, 7, make_cudaExtent(2, 2, kDepth), stream));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = volume;
  copy.dstPtr = make_cudaPitchedPtr(host, kWidth, kWidth, kHeight);
  copy.extent = whole;
  copy.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3DAsync(&copy, stream));
  MUST(cudaStreamSynchronize(stream));
  for (int i = 0; i < kWidth * kHeight * kDepth; ++i) printf(i % kWidth == kWidth - 1 ? "%d\n" : "%d", host[i]);
  MUST(cudaFree(volume.ptr));
  MUST(cudaFreeHost(host));
}

void symbols_and_peers(cudaStream_t stream) {
  int *host, *a, *b;
  MUST(cudaMallocHost(&host, 32));
  MUST(cudaMalloc(&a, 16));
  MUST(cudaMalloc(&b, 16));
  for (int i = 0; i < 8; ++i) host[i] = i + 1;
  SHOW(cudaMemcpyToSymbolAsync(table, host, 8, 4, cudaMemcpyHostToDevice, stream));
  negate_table<<<1, 4, 0, stream>>>();
  SHOW(cudaMemcpyFromSymbolAsync(host + 4, table, 16, 0, cudaMemcpyDeviceToHost, stream));
  SHOW(cudaMemcpyFromSymbolAsync(a, table, 12, 4, cudaMemcpyDeviceToDevice, stream));
  SHOW(cudaMemcpyToSymbolAsync(table, host, 16, 4, cudaMemcpyHostToDevice, stream));
  SHOW(cudaMemcpyPeerAsync(b, 0, a, 0, 12, stream));
  MUST(cudaStreamSynchronize(stream));
  printf("table %d %d %d %d; copied %d\n", host[4], host[5], host[6], host[7], first_of(b));
  SHOW(cudaMemcpyPeer(a, 0, b + 1, 0, 4));
  printf("copied back %d\n", first_of(a));
  SHOW(cudaMemcpyPeer(a, 5, b, 0, 4));
  MUST(cudaFree(a));
  MUST(cudaFree(b));
  MUST(cudaFreeHost(host));
}

int main() {
  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  pools(stream);
  volumes(stream);
  symbols_and_peers(stream);
  MUST(cudaStreamDestroy(stream));
}
