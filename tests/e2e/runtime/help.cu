// Each scenario makes one mistake. With the second argument "fixed", it does what the finding's help says.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>

__global__ void set(int* x, int value) { *x = value; }
__global__ void set_volatile(volatile int* x, int value) { *x = value; }
__global__ void count_in_block(int* x) { atomicAdd_block(x, 1); }
__global__ void count(int* x) { atomicAdd(x, 1); }
__global__ void count_in_system(int* x) { atomicAdd_system(x, 1); }
__global__ void use_shared(int* x) {
  extern __shared__ int tile[];
  tile[0] = 1;
  *x = tile[0];
}

static bool fixed;
static int *device, *pinned, *managed;
static cudaStream_t one, two;
static cudaEvent_t event;

static void order_streams() {
  cudaEventRecord(event, one);
  cudaStreamWaitEvent(two, event);
}

static const std::map<std::string, std::function<void()>> kScenarios{
    {"no_event",
     [] {
       set<<<1, 1, 0, one>>>(device, 1);
       if (fixed) order_streams();
       set<<<1, 1, 0, two>>>(device, 2);
     }},
    {"early_record",
     [] {
       if (!fixed) cudaEventRecord(event, one);
       set<<<1, 1, 0, one>>>(device, 1);
       if (fixed) cudaEventRecord(event, one);
       cudaStreamWaitEvent(two, event);
       set<<<1, 1, 0, two>>>(device, 2);
     }},
    {"late_wait",
     [] {
       cudaMemcpyAsync(pinned, device, sizeof(int), cudaMemcpyDeviceToHost, one);
       if (fixed) cudaStreamSynchronize(one);
       std::printf("%d\n", *pinned);
       if (!fixed) cudaStreamSynchronize(one);
     }},
    {"wrong_stream",
     [] {
       set<<<1, 1, 0, one>>>(managed, 1);
       cudaStreamSynchronize(two);
       if (fixed) cudaStreamSynchronize(one);
       std::printf("%d\n", *managed);
     }},
    {"pooled_free",
     [] {
       int* scratch;
       cudaMallocAsync(&scratch, sizeof(int), one);
       set<<<1, 1, 0, one>>>(scratch, 1);
       if (fixed) cudaStreamSynchronize(one);
       cudaFree(scratch);
     }},
    {"volatile_stores",
     [] {
       set_volatile<<<1, 1, 0, one>>>(device, 1);
       if (fixed) order_streams();
       set_volatile<<<1, 1, 0, two>>>(device, 2);
     }},
    {"block_scope",
     [] {
       for (cudaStream_t stream : {one, two}) (fixed ? count : count_in_block)<<<1, 1, 0, stream>>>(device);
     }},
    {"device_scope",
     [] {
       (fixed ? count_in_system : count)<<<1, 1, 0, one>>>(managed);
       __atomic_fetch_add(managed, 1, __ATOMIC_SEQ_CST);
     }},
    {"no_opt_in",
     [] {
       if (fixed) cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
       use_shared<<<1, 1, 60000>>>(device);
     }},
    {"small_opt_in",
     [] {
       cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, fixed ? 60000 : 50000);
       use_shared<<<1, 1, 60000>>>(device);
     }},
    {"too_much_shared", [] { use_shared<<<1, 1, fixed ? 4 : 1 << 20>>>(device); }},
    {"wrong_direction",
     [] { cudaMemcpy(pinned, device, sizeof(int), fixed ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice); }},
    {"early_clock",
     [] {
       const auto start = std::chrono::steady_clock::now();
       set<<<1, 1, 0, one>>>(device, 1);
       if (fixed) cudaDeviceSynchronize();
       const auto stop = std::chrono::steady_clock::now();
       if (!fixed) cudaDeviceSynchronize();
       std::printf("%d\n", stop >= start);
     }},
};

int main(int argc, char** argv) {
  fixed = argc > 2 && std::strcmp(argv[2], "fixed") == 0;
  cudaMalloc(&device, sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  cudaMallocManaged(&managed, sizeof(int));
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  cudaEventCreate(&event);
  cudaMemset(device, 0, sizeof(int));
  cudaMemset(managed, 0, sizeof(int));
  cudaDeviceSynchronize();
  kScenarios.at(argv[1])();
  for (cudaStream_t stream : {one, two}) cudaEventRecord(event, stream);  // So that neither stream is unused.
  cudaDeviceSynchronize();
  cudaDeviceReset();
}
