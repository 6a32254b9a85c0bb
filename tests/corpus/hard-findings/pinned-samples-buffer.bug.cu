#include <cstdio>

__global__ void halve(float* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 0.5f;
}

int main() {
    const int n = 200;
    float *samples, *d_x, result[n] = {};
    cudaMallocHost(&samples, n);
    for (int i = 0; i < n; i++) samples[i] = 2.0f * i; // expect: out-of-bounds
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMemcpy(d_x, samples, n * sizeof(float), cudaMemcpyHostToDevice); // also: out-of-bounds
    halve<<<(n + 63) / 64, 64>>>(d_x, n);
    cudaMemcpy(result, d_x, sizeof result, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFreeHost(samples);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += result[i] != float(i);
    std::puts(wrong ? "FAIL" : "PASS");
    return wrong ? 1 : 0;
}
