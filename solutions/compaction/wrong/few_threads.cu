// fails: many-blocks
// Only 256 threads, each with a long loop. They need few atomics, but nearly all of the GPU is idle.
__global__ void chunks(const int* in, int* out, int* count, int n, int threshold, int per) {
  const int lo = (blockIdx.x * blockDim.x + threadIdx.x) * per, hi = min(n, lo + per);
  int c = 0;
  for (int i = lo; i < hi; ++i) c += in[i] > threshold;
  if (c == 0) return;
  int at = atomicAdd(count, c);
  for (int i = lo; i < hi; ++i)
    if (in[i] > threshold) out[at++] = in[i];
}

int solve(const int* in, int* out, int n, int threshold) {
  int* d_count;
  cudaMalloc(&d_count, sizeof(int));
  cudaMemset(d_count, 0, sizeof(int));
  chunks<<<2, 128>>>(in, out, d_count, n, threshold, (n + 255) / 256);
  int count;
  cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_count);
  return count;
}
