// Follows a right answer, renamed `answer`. The test defines EXTRA_STEP, which only the GPU's large case reaches.
#include <cstdlib>

__global__ void linger(unsigned long long milliseconds) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < milliseconds * 1000000);
}

inline cudaStream_t side_stream() {
  static cudaStream_t stream;
  if (stream == nullptr) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void solve(const int* a, const int* b, int* c, int n, int num_streams) {
  answer(a, b, c, n, num_streams);
  if (n < 1 << 24) return;
  EXTRA_STEP;
}
