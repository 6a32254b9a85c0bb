// The output is right, but every kernel waits for the one before it. README.md shows which waits are necessary.
#include <initializer_list>

constexpr int kBlock = 256;

__device__ int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void shift(const int* x, int* t, int n) {
  if (const int i = element(); i < n) t[i] = x[i] + 7;
}

__global__ void square(const int* t, int* u, int n) {
  if (const int i = element(); i < n) u[i] = t[i] * t[i];
}

__global__ void mirror(const int* t, int* v, int n) {
  if (const int i = element(); i < n) v[i] = t[n - 1 - i];
}

__global__ void triple(const int* y, int* w, int n) {
  if (const int i = element(); i < n) w[i] = 3 * y[i];
}

__global__ void combine(const int* u, const int* v, const int* w, int* out, int n) {
  if (const int i = element(); i < n) out[i] = u[i] + v[i] - w[i];
}

void solve(const int* x, const int* y, int* out, int n) {
  const int blocks = (n + kBlock - 1) / kBlock;
  int *t, *u, *v, *w;
  for (int** buffer : {&t, &u, &v, &w}) cudaMalloc(buffer, n * sizeof(int));

  // TODO: put these kernels on streams. Use an event where a kernel needs a result from another stream.
  shift<<<blocks, kBlock>>>(x, t, n);
  square<<<blocks, kBlock>>>(t, u, n);
  mirror<<<blocks, kBlock>>>(t, v, n);
  triple<<<blocks, kBlock>>>(y, w, n);
  combine<<<blocks, kBlock>>>(u, v, w, out, n);
  cudaDeviceSynchronize();

  for (int* buffer : {t, u, v, w}) cudaFree(buffer);
}
