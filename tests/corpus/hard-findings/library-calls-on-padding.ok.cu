// Thrust and CUB on buffers, tiles and structures whose unused parts are never written.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>

constexpr int THREADS = 64, ITEMS = 4, TILE = THREADS * ITEMS, N = 150;

struct Less {
    __device__ bool operator()(int a, int b) const { return a < b; }
};

struct Record {
    char flag;  // Seven bytes of padding follow.
    double value;
    unsigned low : 3, high : 2;
};

struct MakeRecord {
    __device__ Record operator()(int i) const {
        Record record;
        record.flag = i % 2;
        record.value = i;
        record.low = i % 8;
        record.high = 0;
        return record;
    }
};

__global__ void sort_then_scan(const int* in, int* sorted, int* sums, int n) {
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
    using Sort = cub::BlockMergeSort<int, THREADS, ITEMS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } storage;
    int items[ITEMS];
    Load(storage.load).Load(in, items, n);
    __syncthreads();
    Sort(storage.sort).Sort(items, Less(), n, 1 << 30);
    __syncthreads();
    cub::StoreDirectBlocked(threadIdx.x, sorted, items, n);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items);
    __syncthreads();
    Store(storage.store).Store(sums, items);
}

__global__ void partial_sums(const int* in, int* out, int n) {
    using Block = cub::BlockReduce<int, THREADS>;
    using Warp = cub::WarpReduce<int, 8>;
    __shared__ Block::TempStorage block;
    __shared__ Warp::TempStorage warps[THREADS / 8];
    const int t = threadIdx.x;
    int value;
    if (t < n) value = in[t];
    const int total = Block(block).Sum(value, n);
    if (t == 0) out[0] = total;
    if (t < 8) {
        const int eight = Warp(warps[0]).Sum(value);
        if (t == 0) out[1] = eight;
    }
}

__global__ void set_bit_fields(Record* records) {
    records[threadIdx.x].high = 0;
    records[threadIdx.x].low = threadIdx.x % 8;
}

int main() {
    int in[N], sorted[TILE], sums[TILE], totals[2], *d_in, *d_sorted, *d_sums, wrong = 0;
    for (int i = 0; i < N; i++) in[i] = i * 7 % N;
    for (int** buffer : {&d_in, &d_sorted, &d_sums}) cudaMalloc(buffer, sizeof sorted);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    sort_then_scan<<<1, THREADS>>>(d_in, d_sorted, d_sums, N);
    cudaMemcpy(sorted, d_sorted, sizeof sorted, cudaMemcpyDeviceToHost);
    cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) wrong += sorted[i] != i || sums[i] != i * (i + 1) / 2;
    partial_sums<<<1, THREADS>>>(d_sorted, d_sums, 41);
    cudaMemcpy(totals, d_sums, sizeof totals, cudaMemcpyDeviceToHost);
    wrong += totals[0] != 820 || totals[1] != 28;

    // The padding is transformed too, but only the elements before it are read.
    thrust::transform(thrust::device, d_in, d_in + TILE, d_sums, thrust::negate<int>());
    cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) wrong += sums[i] != -in[i];

    Record records[N], *d_records;
    cudaMalloc(&d_records, sizeof records);
    set_bit_fields<<<1, N>>>(d_records);
    cudaMemcpy(records, d_records, sizeof records, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) wrong += records[i].low != i % 8u || records[i].high != 0;
    thrust::transform(thrust::device, d_sorted, d_sorted + N, d_records, MakeRecord());
    cudaMemcpy(records, d_records, sizeof records, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++) wrong += records[i].flag != i % 2 || records[i].value != i || records[i].low != i % 8u;

    // Large enough for the tiles in the middle to be fetched with bulk copies.
    thrust::device_vector<int> many(40001);
    thrust::sequence(many.begin(), many.end());
    thrust::transform(many.begin() + 1, many.end(), many.begin() + 1, thrust::negate<int>());
    wrong += many[20000] != -20000;

    for (int* buffer : {d_in, d_sorted, d_sums}) cudaFree(buffer);
    cudaFree(d_records);
    std::puts(wrong ? "FAIL" : "PASS");
}
