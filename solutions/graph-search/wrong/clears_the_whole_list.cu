// fails: frontier
// The frontier is a list, but each level clears one element for each vertex of the graph.
#include <utility>
__global__ void expand(const int* edge_start, const int* neighbours, int* distance, int* frontier, int* next,
                       int* next_size, int size, int level) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= size) return;
  int vertex = frontier[i];
  for (int k = edge_start[vertex]; k < edge_start[vertex + 1]; ++k) {
    int neighbour = neighbours[k];
    if (atomicCAS(&distance[neighbour], -1, level + 1) == -1) next[atomicAdd(next_size, 1)] = neighbour;
  }
}
void solve(const int* edge_start, const int* neighbours, int* distance, int vertices, int edges, int source) {
  int *frontier, *next, *next_size;
  cudaMalloc(&frontier, vertices * sizeof(int));
  cudaMalloc(&next, vertices * sizeof(int));
  cudaMalloc(&next_size, sizeof(int));
  cudaMemcpy(frontier, &source, sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(distance + source, 0, sizeof(int));
  for (int level = 0, size = 1; size > 0; ++level) {
    cudaMemset(next, 0, vertices * sizeof(int));
    cudaMemset(next_size, 0, sizeof(int));
    expand<<<(vertices + 255) / 256, 256>>>(edge_start, neighbours, distance, frontier, next, next_size, size, level);
    cudaMemcpy(&size, next_size, sizeof(int), cudaMemcpyDeviceToHost);
    std::swap(frontier, next);
  }
  cudaFree(frontier);
  cudaFree(next);
  cudaFree(next_size);
}
