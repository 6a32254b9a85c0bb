// fails: frontier
// One launch loops over the levels, and still loads the flag of every vertex on each of them.
#include <cooperative_groups.h>
__global__ void bfs(const int* es, const int* nb, int* dist, int* f, int* next, int* sizes, int vertices, int source) {
  auto g = cooperative_groups::this_grid();
  if (g.thread_rank() == 0) {
    f[source] = 1;
    dist[source] = 0;
  }
  g.sync();
  for (int level = 0;; ++level) {
    for (int v = g.thread_rank(); v < vertices; v += g.size()) {
      if (!f[v]) continue;
      f[v] = 0;
      for (int k = es[v]; k < es[v + 1]; ++k) {
        int u = nb[k];
        if (atomicCAS(&dist[u], -1, level + 1) == -1) {
          next[u] = 1;
          atomicAdd(&sizes[level], 1);
        }
      }
    }
    g.sync();
    if (sizes[level] == 0) break;
    int* t = f;
    f = next;
    next = t;
  }
}
void solve(const int* edge_start, const int* neighbours, int* distance, int vertices, int edges, int source) {
  int* f;
  cudaMalloc(&f, vertices * 12);
  cudaMemset(f, 0, vertices * 12);
  int *next = f + vertices, *sizes = next + vertices;
  void* args[] = {&edge_start, &neighbours, &distance, &f, &next, &sizes, &vertices, &source};
  cudaLaunchCooperativeKernel((void*)bfs, 4, 256, args);
  cudaDeviceSynchronize();
  cudaFree(f);
}
