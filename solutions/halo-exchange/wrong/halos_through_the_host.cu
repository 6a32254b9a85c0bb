// fails: only-halos
// Only the first step uses peer copies. After it, the halos go through the host, and the GPUs take turns.
#include <cuda_runtime.h>

#include <utility>

constexpr int kBlock = 256;

__global__ void spread(const int* from, int* to, int first_row, int rows, int columns) {
  const int row = first_row + blockIdx.y, column = blockIdx.x * kBlock + threadIdx.x;
  if (column >= columns) return;
  const int i = row * columns + column;
  const int up = row > 0 ? from[i - columns] : 0, down = row + 1 < rows ? from[i + columns] : 0;
  const int left = column > 0 ? from[i - 1] : 0, right = column + 1 < columns ? from[i + 1] : 0;
  to[i] = (4 * from[i] + up + down + left + right) / 8;
}

// One GPU's part. Both arrays have room for the whole grid, but the GPU computes only its own rows.
struct Part {
  int first_row, row_count;
  int *from, *to;
};

// Starts one step for some rows, on the current device.
void start_rows(const Part& part, int first_row, int row_count, int rows, int columns, cudaStream_t stream) {
  if (row_count == 0) return;
  const dim3 grid((columns + kBlock - 1) / kBlock, row_count);
  spread<<<grid, kBlock, 0, stream>>>(part.from, part.to, first_row, rows, columns);
}

// in and out are in pinned host memory.
void solve(const int* in, int* out, int rows, int columns, int steps) {
  const size_t row_bytes = columns * sizeof(int);
  Part parts[2] = {{0, rows / 2}, {rows / 2, rows - rows / 2}};
  for (int gpu = 0; gpu < 2; ++gpu) {
    Part& part = parts[gpu];
    cudaSetDevice(gpu);
    cudaMalloc(&part.from, rows * row_bytes);
    cudaMalloc(&part.to, rows * row_bytes);
    cudaMemcpy(part.from, in, rows * row_bytes, cudaMemcpyHostToDevice);
  }

  cudaStream_t edge_streams[2], interior_streams[2];
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaSetDevice(gpu);
    cudaStreamCreate(&edge_streams[gpu]);
    cudaStreamCreate(&interior_streams[gpu]);
  }
  int* staging;
  cudaMallocHost(&staging, row_bytes);
  for (int step = 0; step < steps; ++step) {
    for (int gpu = 0; gpu < 2; ++gpu) {
      cudaSetDevice(gpu);
      Part& p = parts[gpu];
      const int edge = gpu == 0 ? p.row_count - 1 : p.first_row, inner = gpu == 0 ? 0 : edge + 1;
      int *src = p.to + edge * columns, *dst = parts[1 - gpu].to + edge * columns;
      if (step == 0) {
        start_rows(p, edge, 1, rows, columns, edge_streams[gpu]);
        cudaMemcpyPeerAsync(dst, 1 - gpu, src, gpu, row_bytes, edge_streams[gpu]);
        start_rows(p, inner, p.row_count - 1, rows, columns, interior_streams[gpu]);
      } else {
        start_rows(p, p.first_row, p.row_count, rows, columns, edge_streams[gpu]);
        cudaDeviceSynchronize();
        cudaMemcpy(staging, src, row_bytes, cudaMemcpyDeviceToHost);
        cudaSetDevice(1 - gpu);
        cudaMemcpy(dst, staging, row_bytes, cudaMemcpyHostToDevice);
      }
    }
    for (int gpu = 0; gpu < 2; ++gpu) {
      cudaSetDevice(gpu);
      cudaDeviceSynchronize();
    }
    for (Part& part : parts) std::swap(part.from, part.to);
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaStreamDestroy(edge_streams[gpu]);
    cudaStreamDestroy(interior_streams[gpu]);
  }
  cudaFreeHost(staging);
  for (int gpu = 0; gpu < 2; ++gpu) {
    cudaSetDevice(gpu);
    cudaDeviceSynchronize();
  }
  for (int gpu = 0; gpu < 2; ++gpu) {
    const Part& part = parts[gpu];
    const int first = part.first_row * columns;
    cudaSetDevice(gpu);
    cudaMemcpy(out + first, part.from + first, part.row_count * row_bytes, cudaMemcpyDeviceToHost);
    cudaFree(part.from);
    cudaFree(part.to);
  }
  cudaSetDevice(0);
}
