// fails: many-threads
// The threads of block 0 go through the whole array, and the other blocks do nothing.
__global__ void square(const int* in, int* out, int n) {
  if (blockIdx.x != 0) return;
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * in[i];
}
