// fails: many-threads, many-blocks
// The search that one would write for a CPU. It visits each edge only once, but nothing runs in parallel.
__global__ void search(const int* edge_start, const int* neighbours, int* distance, int* queue, int source) {
  queue[0] = source;
  distance[source] = 0;
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int vertex = queue[head], end = edge_start[vertex + 1], found_at = distance[vertex] + 1;
    for (int k = edge_start[vertex]; k < end; ++k) {
      const int neighbour = neighbours[k];
      if (distance[neighbour] != -1) continue;
      distance[neighbour] = found_at;
      queue[tail++] = neighbour;
    }
  }
}

void solve(const int* edge_start, const int* neighbours, int* distance, int vertices, int edges, int source) {
  int* queue;
  cudaMalloc(&queue, vertices * sizeof(int));
  search<<<1, 1>>>(edge_start, neighbours, distance, queue, source);
  cudaDeviceSynchronize();
  cudaFree(queue);
}
