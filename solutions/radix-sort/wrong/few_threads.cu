// fails: many-blocks
// Only 32 threads, each with a long loop. No thread needs a rank, but this is slower than the starting code.
__global__ void count(const unsigned* k, int* table, int n, int shift) {
  int t = blockIdx.x * 16 + threadIdx.x, per = (n + 31) / 32, c[16] = {};
  for (int i = t * per; i < min(n, (t + 1) * per); ++i) c[k[i] >> shift & 15]++;
  for (int d = 0; d < 16; ++d) table[d * 32 + t] = c[d];
}
__global__ void scan(int* table) {
  int s = 0;
  for (int i = 0; i < 512; ++i) {
    int c = table[i];
    table[i] = s;
    s += c;
  }
}
__global__ void put(const unsigned* k, const int* v, unsigned* ko, int* vo, const int* table, int n, int shift) {
  int t = blockIdx.x * 16 + threadIdx.x, per = (n + 31) / 32, c[16];
  for (int d = 0; d < 16; ++d) c[d] = table[d * 32 + t];
  for (int i = t * per; i < min(n, (t + 1) * per); ++i) {
    int p = c[k[i] >> shift & 15]++;
    ko[p] = k[i];
    vo[p] = v[i];
  }
}
void solve(const unsigned* keys, const int* values, unsigned* sk, int* sv, int n) {
  unsigned* tk;
  int *tv, *table;
  cudaMalloc(&tk, n * 4);
  cudaMalloc(&tv, n * 4);
  cudaMalloc(&table, 2048);
  for (int p = 0; p < 8; ++p) {
    unsigned* ko = p % 2 ? sk : tk;
    int* vo = p % 2 ? sv : tv;
    count<<<2, 16>>>(keys, table, n, p * 4);
    scan<<<1, 1>>>(table);
    put<<<2, 16>>>(keys, values, ko, vo, table, n, p * 4);
    keys = ko;
    values = vo;
  }
  cudaDeviceSynchronize();
  cudaFree(tk);
  cudaFree(tv);
  cudaFree(table);
}
