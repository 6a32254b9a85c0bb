// fails: findings
// The launch is fixed and the table is right, but one row too many is written.
#include <cuda_runtime.h>

__global__ void multiply(const int* left, const int* top, int* table, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row <= rows && column < columns) table[row * columns + column] = left[row] * top[column];
}

void solve(const int* left, const int* top, int* table, int rows, int columns) {
  const size_t table_bytes = sizeof(int) * rows * columns;
  int *d_left, *d_top, *d_table;
  cudaMalloc(&d_left, sizeof(int) * rows);
  cudaMalloc(&d_top, sizeof(int) * columns);
  cudaMalloc(&d_table, table_bytes);
  cudaMemcpy(d_left, left, sizeof(int) * rows, cudaMemcpyHostToDevice);
  cudaMemcpy(d_top, top, sizeof(int) * columns, cudaMemcpyHostToDevice);

  const dim3 block(32, 8);
  const dim3 grid((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  multiply<<<grid, block>>>(d_left, d_top, d_table, rows, columns);

  cudaMemcpy(table, d_table, table_bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_left);
  cudaFree(d_top);
  cudaFree(d_table);
}
