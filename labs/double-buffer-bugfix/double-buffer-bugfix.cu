// The output looks right, but there are three races. README.md explains the lab.
#include <algorithm>

constexpr int kBlock = 256;

__global__ void square(const int* in, int* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

struct Slot {
  int *d_in, *d_out;
  cudaEvent_t uploaded, computed, downloaded;
};

void solve(const int* in, int* out, int n, int chunk) {
  cudaStream_t up, compute, down;
  for (cudaStream_t* stream : {&up, &compute, &down}) cudaStreamCreate(stream);
  Slot slots[2];
  for (Slot& slot : slots) {
    cudaMalloc(&slot.d_in, chunk * sizeof(int));
    cudaMalloc(&slot.d_out, chunk * sizeof(int));
    for (cudaEvent_t* event : {&slot.uploaded, &slot.computed, &slot.downloaded}) {
      cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    }
  }

  for (int first = 0, turn = 0; first < n; first += chunk, ++turn) {
    Slot& slot = slots[turn % 2];
    const int count = std::min(chunk, n - first);
    const size_t bytes = count * sizeof(int);

    cudaMemcpyAsync(slot.d_in, in + first, bytes, cudaMemcpyHostToDevice, up);
    cudaEventRecord(slot.uploaded, up);

    cudaStreamWaitEvent(compute, slot.uploaded);
    square<<<(count + kBlock - 1) / kBlock, kBlock, 0, compute>>>(slot.d_in, slot.d_out, count);
    cudaEventRecord(slot.computed, compute);

    cudaStreamWaitEvent(down, slot.uploaded);
    cudaMemcpyAsync(out + first, slot.d_out, bytes, cudaMemcpyDeviceToHost, down);
    cudaEventRecord(slot.downloaded, down);
  }

  cudaDeviceSynchronize();
  for (Slot& slot : slots) {
    cudaFree(slot.d_in);
    cudaFree(slot.d_out);
    for (cudaEvent_t event : {slot.uploaded, slot.computed, slot.downloaded}) cudaEventDestroy(event);
  }
  for (cudaStream_t stream : {up, compute, down}) cudaStreamDestroy(stream);
}
