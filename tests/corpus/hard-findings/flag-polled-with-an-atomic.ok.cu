#include <cstdio>

// The flags are set with volatile stores and read with atomics: once from another stream, and once from the host.
__global__ void produce(int* value, volatile int* flag) {
    *value = 42;
    __threadfence();
    *flag = 1;
}

__global__ void consume(const int* value, int* flag, int* go, int* result) {
    while (atomicAdd(flag, 0) == 0) {}
    __threadfence();
    while (atomicAdd_system(go, 0) == 0) {}
    *result = *value;
}

int main() {
    int *device, *go, result = 0;
    cudaMalloc(&device, 3 * sizeof(int));
    cudaMemset(device, 0, 3 * sizeof(int));
    cudaMallocManaged(&go, sizeof(int));
    *go = 0;
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    produce<<<1, 1, 0, first>>>(device, device + 1);
    consume<<<1, 1, 0, second>>>(device, device + 1, go, device + 2);
    *(volatile int*)go = 1;
    cudaMemcpy(&result, device + 2, sizeof result, cudaMemcpyDeviceToHost);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaFree(device);
    cudaFree(go);
    std::puts(result == 42 ? "PASS" : "FAIL");
    return result != 42;
}
