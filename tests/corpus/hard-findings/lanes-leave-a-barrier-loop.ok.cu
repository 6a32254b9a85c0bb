// Each thread counts up to its own number, one step for each barrier.
#include <cstdio>

__global__ void count_steps(int* steps, int most) {
    const int own = threadIdx.x % most;
    for (int step = 0; step < most; step++) {
        if (step == own) steps[threadIdx.x] = step;
        __syncthreads();
    }
}

int main() {
    int steps[64], *d_steps, wrong = 0;
    cudaMalloc(&d_steps, sizeof steps);
    count_steps<<<1, 64>>>(d_steps, 40);
    cudaMemcpy(steps, d_steps, sizeof steps, cudaMemcpyDeviceToHost);
    cudaFree(d_steps);
    for (int t = 0; t < 64; t++) wrong += steps[t] != t % 40;
    std::puts(wrong ? "FAIL" : "PASS");
}
