// fails: overlap
// The large product takes turns with cuRAND. Only two calls for one column each can overlap it.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <curand.h>

// product = mix * noise. All three matrices are stored column by column.
void multiply(cublasHandle_t blas, const float* mix, const float* noise, float* product, int n, int samples) {
  const float one = 1, zero = 0;
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, samples, n, &one, mix, n, noise, n, &zero, product, n);
}

void solve(const float* mix, float* out, int n, int samples, int batches, int seed) {
  const size_t count = static_cast<size_t>(n) * samples;
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  curandSetPseudoRandomGeneratorSeed(generator, seed);
  cublasHandle_t blas;
  cublasCreate(&blas);
  cudaStream_t drawing, multiplying;
  cudaStreamCreate(&drawing);
  cudaStreamCreate(&multiplying);
  curandSetStream(generator, drawing);
  cublasSetStream(blas, multiplying);
  float* noise[2];
  cudaEvent_t filled[2], used[2];
  for (int i = 0; i < 2; ++i) {
    cudaMalloc(&noise[i], count * sizeof(float));
    cudaEventCreate(&filled[i]);
    cudaEventCreate(&used[i]);
  }
  for (int batch = 0; batch < batches; ++batch) {
    const int b = batch % 2;
    if (batch >= 1) cudaStreamWaitEvent(drawing, used[1 - b]);
    curandGenerateUniform(generator, noise[b], count);
    cudaEventRecord(filled[b], drawing);
    cudaStreamWaitEvent(multiplying, filled[b]);
    const int tail = samples > 2 ? 2 : 0;
    multiply(blas, mix, noise[b], out + batch * count, n, samples - tail);
    if (tail) {
      cudaEventRecord(used[b], multiplying);
      for (size_t o = count - 2 * n; o < count; o += n)
        multiply(blas, mix, noise[b] + o, out + batch * count + o, n, 1);
    } else
      cudaEventRecord(used[b], multiplying);
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < 2; ++i) {
    cudaFree(noise[i]);
    cudaEventDestroy(filled[i]);
    cudaEventDestroy(used[i]);
  }
  cublasDestroy(blas);
  curandDestroyGenerator(generator);
  cudaStreamDestroy(drawing);
  cudaStreamDestroy(multiplying);
}
