// Correct kernels that come close to the checks for asynchronous copies, skipped barriers, masks and wmma tiles.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
using namespace nvcuda;

constexpr int T = 64, STEPS = 5, N = T * STEPS;
#pragma nv_diag_suppress static_var_with_dynamic_init

// Each of the next five leaves in out[t] the sum over all steps of in[step * T + T - 1 - t].
__global__ void three_stages(const int* in, int* out, int steps) {
    __shared__ int tile[3][T];
    const int t = threadIdx.x;
    int sum = 0;
    for (int step = -2; step < steps; step++) {
        if (step + 2 < steps) __pipeline_memcpy_async(&tile[(step + 2) % 3][t], &in[(step + 2) * T + t], 4);
        __pipeline_commit();
        if (step < 0) continue;
        __pipeline_wait_prior(2);
        __syncthreads();
        sum += tile[step % 3][T - 1 - t];
        __syncthreads();
    }
    out[t] = sum;
}

__global__ void block_pipeline(const int* in, int* out, int steps) {
    __shared__ int tile[2][T];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int step = 0, fetched = 0; step < steps; step++) {
        for (; fetched < steps && fetched < step + 2; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tile[fetched % 2], in + fetched * T, sizeof tile[0], pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        sum += tile[step % 2][T - 1 - threadIdx.x];
        pipe.consumer_release();
    }
    out[threadIdx.x] = sum;
}

__global__ void thread_pipeline(const int* in, int* out, int steps) {
    __shared__ int tile[STEPS][T];
    auto pipe = cuda::make_pipeline();
    const int t = threadIdx.x;
    for (int step = 0; step < STEPS; step++) {
        pipe.producer_acquire();
        cuda::memcpy_async(&tile[step][t], &in[step * T + T - 1 - t], sizeof(int), pipe);
        pipe.producer_commit();
    }
    int sum = 0;
    for (int step = 0; step < steps; step++) {
        pipe.consumer_wait();
        sum += tile[step][t];
        pipe.consumer_release();
    }
    out[t] = sum;
}

template <int ALIGN>
__global__ void barrier_copy(const int* in, int* out, int steps) {
    __shared__ __align__(16) int tile[T];
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&ready, T);
    block.sync();
    int sum = 0;
    for (int step = 0; step < steps; step++) {
        cuda::memcpy_async(block, tile, in + step * T, cuda::aligned_size_t<ALIGN>(sizeof tile), ready);
        ready.arrive_and_wait();
        sum += tile[T - 1 - threadIdx.x];
        block.sync();
    }
    out[threadIdx.x] = sum;
}

__global__ void group_copy(const int* in, int* out, int steps) {
    __shared__ int tile[2][T];
    auto block = cg::this_thread_block();
    int sum = 0;
    cg::memcpy_async(block, tile[0], in, sizeof tile[0]);
    for (int step = 0; step < steps; step++) {
        if (step + 1 < steps) {
            cg::memcpy_async(block, tile[(step + 1) % 2], in + (step + 1) * T, sizeof tile[0]);
            cg::wait_prior<1>(block);
        } else {
            cg::wait(block);
        }
        sum += tile[step % 2][T - 1 - threadIdx.x];
        block.sync();
    }
    out[threadIdx.x] = sum;
}

// The results of the rest are not compared: they must only give no finding.
__global__ void clamped_copies(const int* in, int* out, int n) {
    __shared__ int tile[T];
    const int at = min(int(threadIdx.x), n);
    __pipeline_memcpy_async(&tile[at], &in[at], 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = tile[n - at];
}

__global__ void writes_then_returns(const int* in, int* out, int n) {
    __shared__ int tile[T];
    const int t = threadIdx.x;
    if (t >= n) {
        out[t] = in[t] + 1;
        return;
    }
    tile[t] = in[t];
    __syncthreads();
    out[t] = tile[n - 1 - t] + 1;
}

// In the next two, whole warps leave the loop together.
__global__ void retires_from_a_loop(const int* in, int* out, int n) {
    const int t = threadIdx.x;
    for (int step = 0;; step++) {
        if (step >= t / 32 * n) {
            out[t] = step;
            return;
        }
        __syncthreads();
    }
}

__global__ void retires_after_a_barrier(const int* in, int* out, int n) {
    const int t = threadIdx.x;
    for (int step = 0; step < n; step++) {
        if (in[step] % 2 == 0) __syncthreads();
        out[t] = step;
        if (t / 32 * 5 == step) return;
    }
}

__global__ void barrier_for_some_blocks(const int* in, int* out, int n) {
    if (n > 100) __syncthreads();
    out[threadIdx.x] = n;
    if (threadIdx.x >= 32) return;
    __syncthreads();
    out[T + threadIdx.x] = out[31 - threadIdx.x];
}

__global__ void small_groups(const int* in, int* out, int n) {
    const int t = threadIdx.x;
    int v = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), in[t], cg::plus<int>());
    const unsigned odd = __ballot_sync(~0u, t % 2);
    if (t % 2) v += __shfl_sync(odd, v, 1) + cg::coalesced_threads().shfl(v, 0);
    out[t] = v + __shfl_xor_sync(t % 32 < 16 ? 0xffffu : 0xffff0000u, v, 1);
}

// Only the first 8 rows of A are filled, and only the first 8 rows of the product are used.
__global__ void padded_rows(const int* in, int* out, int n) {
    __shared__ __align__(32) half a_tile[16][24], b_tile[16][24];
    __shared__ __align__(32) float c_tile[16][20];
    for (int e = threadIdx.x; e < 256; e += T) {
        if (e < 128) a_tile[e / 16][e % 16] = in[e] % 3;
        b_tile[e / 16][e % 16] = in[e] % 5;
    }
    __syncthreads();
    if (threadIdx.x < 32) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
        wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
        wmma::fill_fragment(c, 0.0f);
        wmma::load_matrix_sync(a, a_tile[0], 24);
        wmma::load_matrix_sync(b, b_tile[0], 24);
        wmma::mma_sync(c, a, b, c);
        wmma::store_matrix_sync(c_tile[0], c, 20, wmma::mem_row_major);
    }
    __syncthreads();
    if (c_tile[threadIdx.x / 8][threadIdx.x % 8] > 0) out[threadIdx.x] = 1;
}

// The maths functions branch on the unwritten padding, but their results there are discarded.
__global__ void maths_on_padding(const int* in, int* out, int n) {
    __shared__ float x[T], y[T];
    const int t = threadIdx.x;
    if (t < n) x[t] = in[t] + 1;
    __syncthreads();
    const float v = x[T - 1 - t];
    const double w = v;
    y[T - 1 - t] = sinf(v) + powf(v, 1.5f) + logf(v) + tanhf(v) + float(pow(w, 0.3) + cos(w) + exp(w));
    __syncthreads();
    if (t < n && y[t] > 0) out[t] = 1;
}

int main() {
    int in[N], out[T], *d_in, *d_out, wrong = 0;
    for (int i = 0; i < N; i++) in[i] = i * 7 % 23;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof in);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    for (auto kernel : {three_stages, block_pipeline, thread_pipeline, barrier_copy<4>, barrier_copy<16>, group_copy}) {
        cudaMemset(d_out, 0, sizeof in);
        kernel<<<1, T>>>(d_in, d_out, STEPS);
        cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
        for (int t = 0; t < T; t++) {
            for (int step = 0; step < STEPS; step++) out[t] -= in[step * T + T - 1 - t];
            wrong += out[t] != 0;
        }
    }
    for (auto kernel : {clamped_copies, writes_then_returns, retires_from_a_loop, retires_after_a_barrier,
                        barrier_for_some_blocks, small_groups, padded_rows, maths_on_padding})
        kernel<<<1, T>>>(d_in, d_out, 40);
    cudaFree(d_in);
    cudaFree(d_out);
    std::puts(wrong ? "FAIL" : "PASS");
}
