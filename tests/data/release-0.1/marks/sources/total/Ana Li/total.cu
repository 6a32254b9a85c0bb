__global__ void add(const int* in, int* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, in[i]);
}

void solve(const int* in, int* sum, int n) {
  add<<<(n + 255) / 256, 256>>>(in, sum, n);
  cudaDeviceSynchronize();
}
