// The inexact CUDA routes to a scatter-add of f32. Each clears its output, and all run on the
// default stream, where scatter.py times them.

#include <cub/cub.cuh>
#include <cuda/std/functional>

constexpr int THREADS = 256;

template <typename Add>
__device__ void for_each_pair(const unsigned *indices, const float *values, long count, Add add) {
    long first = blockIdx.x * (long)blockDim.x + threadIdx.x, stride = gridDim.x * (long)blockDim.x;
    for (long quad = first; quad < count / 4; quad += stride) {
        uint4 index = reinterpret_cast<const uint4 *>(indices)[quad];
        float4 value = reinterpret_cast<const float4 *>(values)[quad];
        add(index.x, value.x);
        add(index.y, value.y);
        add(index.z, value.z);
        add(index.w, value.w);
    }
    if (first < count % 4) add(indices[count - 1 - first], values[count - 1 - first]);
}

__global__ void add_globally(const unsigned *indices, const float *values, long count, float *sums) {
    for_each_pair(indices, values, count, [=](unsigned bin, float value) { atomicAdd(&sums[bin], value); });
}

__global__ void add_through_shared(const unsigned *indices, const float *values, long count, float *sums, int bins) {
    extern __shared__ float partial[];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) partial[bin] = 0;
    __syncthreads();
    for_each_pair(indices, values, count, [](unsigned bin, float value) { atomicAdd(&partial[bin], value); });
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&sums[bin], partial[bin]);
}

__global__ void store_runs(const unsigned *bins, const float *totals, const int *runs, float *sums) {
    for (long run = blockIdx.x * (long)blockDim.x + threadIdx.x; run < *runs; run += gridDim.x * (long)blockDim.x)
        sums[bins[run]] = totals[run];
}

// As many blocks as are resident at once, and no more than have work.
template <typename Kernel> int blocks_for(Kernel kernel, int threads, int shared_bytes, long count) {
    int processors = 0, each = 0;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes);
    return (int)std::min<long>(processors * each, count / (4 * threads) + 1);
}

extern "C" int by_atomics(const unsigned *indices, const float *values, long count, float *sums, long bins, char *, long) {
    cudaMemsetAsync(sums, 0, 4 * bins);
    add_globally<<<blocks_for(add_globally, THREADS, 0, count), THREADS>>>(indices, values, count, sums);
    return cudaGetLastError();
}

extern "C" int by_shared_memory(const unsigned *indices, const float *values, long count, float *sums, long bins, char *, long) {
    int bytes = 4 * bins, threads = bytes > 24 << 10 ? 1024 : THREADS;
    cudaFuncSetAttribute(add_through_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    cudaMemsetAsync(sums, 0, bytes);
    add_through_shared<<<blocks_for(add_through_shared, threads, bytes, count), threads, bytes>>>(indices, values, count, sums, bins);
    return cudaGetLastError();
}

// `scratch` holds the sorted pairs, the runs and then CUB's own storage.
extern "C" int by_sorting(const unsigned *indices, const float *values, long count, float *sums, long bins, char *scratch, long scratch_bytes) {
    long padded = (count + 63) / 64 * 64;
    auto *sorted_indices = (unsigned *)scratch, *run_bins = sorted_indices + padded;
    auto *sorted_values = (float *)(run_bins + padded), *run_totals = sorted_values + padded;
    auto *runs = (int *)(run_totals + padded);
    void *storage = runs + 64;
    size_t storage_bytes = scratch + scratch_bytes - (char *)storage;
    int bits = 1;
    while ((1L << bits) < bins) bits++;

    cudaMemsetAsync(sums, 0, 4 * bins);
    if (int error = cub::DeviceRadixSort::SortPairs(storage, storage_bytes, indices, sorted_indices, values, sorted_values, (int)count, 0, bits))
        return error;
    if (int error = cub::DeviceReduce::ReduceByKey(storage, storage_bytes, sorted_indices, run_bins, sorted_values, run_totals, runs,
                                                   cuda::std::plus<float>(), (int)count))
        return error;
    store_runs<<<blocks_for(store_runs, THREADS, 0, 4 * bins), THREADS>>>(run_bins, run_totals, runs, sums);
    return cudaGetLastError();
}
