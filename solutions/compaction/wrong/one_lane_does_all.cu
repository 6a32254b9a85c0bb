// fails: many-blocks
// There is one atomic for each warp, but lane 0 filters all 32 elements while the other lanes are idle.
__global__ void keep_large(const int* in, int* out, int* count, int n, int threshold) {
  if (threadIdx.x % 32) return;
  const int lo = blockIdx.x * 256 + threadIdx.x, hi = min(n, lo + 32);
  int c = 0;
  for (int i = lo; i < hi; ++i) c += in[i] > threshold;
  int at = atomicAdd(count, c);
  for (int i = lo; i < hi; ++i)
    if (in[i] > threshold) out[at++] = in[i];
}

int solve(const int* in, int* out, int n, int threshold) {
  int* d_count;
  cudaMalloc(&d_count, sizeof(int));
  cudaMemset(d_count, 0, sizeof(int));
  keep_large<<<(n + 255) / 256, 256>>>(in, out, d_count, n, threshold);
  int count;
  cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_count);
  return count;
}
