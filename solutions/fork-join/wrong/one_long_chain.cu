// fails: no-needless-order
// The five kernels all update `out`. So each needs the one before it, and nothing can run at the same time.
__global__ void stage(int which, const int* x, const int* y, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (which == 0) out[i] = x[i] + 7;
  if (which == 1) out[i] *= out[i];
  if (which == 2) out[i] += x[n - 1 - i];
  if (which == 3) out[i] += 7;
  if (which == 4) out[i] -= 3 * y[i];
}

void solve(const int* x, const int* y, int* out, int n) {
  for (int which = 0; which < 5; ++which) stage<<<(n + 255) / 256, 256>>>(which, x, y, out, n);
  cudaDeviceSynchronize();
}
