// Weighted points onto a cubic grid by float atomics. The bins have sides of 1.

constexpr int THREADS = 256;

__device__ int within(int cell, int side) { return min(max(cell, 0), side - 1); }

template <bool LINEAR>
__global__ void deposit(const float3 *points, const float *weights, long count, float *grid, int side) {
    long point = blockIdx.x * (long)blockDim.x + threadIdx.x;
    if (point >= count) return;
    float3 at = points[point];
    float weight = weights[point];
    if (!(at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x <= side && at.y <= side && at.z <= side)) return;
    auto add = [=](int i, int j, int k, float share) {
        atomicAdd(&grid[((long)within(i, side) * side + within(j, side)) * side + within(k, side)], share);
    };
    if (!LINEAR) return add(at.x, at.y, at.z, weight);

    int i = floorf(at.x - 0.5f), j = floorf(at.y - 0.5f), k = floorf(at.z - 0.5f);
    float x = at.x - 0.5f - i, y = at.y - 0.5f - j, z = at.z - 0.5f - k;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        int a = corner >> 2, b = corner >> 1 & 1, c = corner & 1;
        add(i + a, j + b, k + c, weight * (a ? x : 1 - x) * (b ? y : 1 - y) * (c ? z : 1 - z));
    }
}

extern "C" int by_atomics(const float3 *points, const float *weights, long count, float *grid, int side, int linear) {
    cudaMemsetAsync(grid, 0, 4L * side * side * side);
    auto kernel = linear ? deposit<true> : deposit<false>;
    kernel<<<(count + THREADS - 1) / THREADS, THREADS>>>(points, weights, count, grid, side);
    return cudaGetLastError();
}
