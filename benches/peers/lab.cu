// The lab's first four experiments in CUDA. lab.py launches these kernels by name, with the inputs
// and sizes of the WGSL versions in shaders/lab.

#include <cstring>
#include <cuda_runtime.h>

// Every kernel has these parameters, which mirror the four bindings of the shaders.
struct Job {
    unsigned size, a, b, c;
};
#define PARAMETERS Job job, const unsigned *__restrict__ input, unsigned *output, unsigned *log

__device__ unsigned global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// plain-add. The job is steps, stride, whether to count, and a zero that the compiler cannot know.

constexpr unsigned ADDRESSES = 1000, CELLS = ADDRESSES + 3 * 32;
enum Add { NO_ADD, ATOMIC, PLAIN, IN_SHARED };

__device__ unsigned bits_of(float number) { return __float_as_uint(number); }
__device__ unsigned bits_of(unsigned number) { return number; }

template <typename Number, Add ADD, bool RESULT_USED = false, bool LEAN = true> __global__ void walk(PARAMETERS) {
    __shared__ Number copy[ADD == IN_SHARED ? CELLS : 1];
    Number *cells = reinterpret_cast<Number *>(output);
    unsigned seed = 12345u + blockIdx.x * 0x9e3779b9u, offset = threadIdx.x * job.a, visited = 0;
    auto step = [&] {
        seed = 1103515245u * seed + 12345u;
        unsigned at = offset + (LEAN ? ((seed >> 16) * ADDRESSES) >> 16 : seed % ADDRESSES);
        Number result = 0;
        if constexpr (ADD == NO_ADD) visited ^= at;
        if constexpr (ADD == ATOMIC) result = atomicAdd(&cells[at], Number(1));
        if constexpr (ADD == PLAIN) result = cells[at] += Number(1);
        if constexpr (ADD == IN_SHARED) result = atomicAdd(&copy[at], Number(1));
        if constexpr (RESULT_USED) seed += bits_of(result) & job.c;
    };
    if constexpr (ADD == IN_SHARED) {
        for (unsigned at = threadIdx.x; at < CELLS; at += 32) copy[at] = 0;
        __syncthreads();
    }
    if constexpr (LEAN) {
        for (unsigned made = 0; made < job.size; made += 16) {
#pragma unroll
            for (int turn = 0; turn < 16; turn++) step();
        }
    } else {
        for (unsigned made = 0; made < job.size; made++) step();
    }
    if constexpr (ADD == NO_ADD) output[threadIdx.x] = visited;
    if constexpr (ADD == IN_SHARED) {
        __syncthreads();
        for (unsigned at = threadIdx.x; at < CELLS; at += 32) atomicAdd(&cells[at], copy[at]);
    }
}

// untaken-branch. The job is unused and the threshold; the input is the table.

constexpr unsigned TABLE = 1 << 20, ROUNDS = 256, HEAVY_FLOATS = 96;
enum Branch { EMPTY, COUNT, STORE, HEAVY };

__device__ void heavy_branch(const unsigned *table, unsigned *counter, unsigned state) {
    unsigned slot = atomicAdd(counter, 1);
    float alive[HEAVY_FLOATS], total = 0;
#pragma unroll
    for (unsigned at = 0; at < HEAVY_FLOATS; at++) alive[at] = (table[(slot + at) % TABLE] & 255) / 255.0f;
#pragma unroll 1
    for (unsigned turn = 0; turn < (state & 3); turn++) {
#pragma unroll
        for (unsigned at = 0; at < HEAVY_FLOATS; at++)
            alive[at] += alive[(at + 16) % HEAVY_FLOATS] * alive[(at + 33) % HEAVY_FLOATS];
    }
#pragma unroll
    for (unsigned at = 0; at < HEAVY_FLOATS; at++) total += alive[at];
    atomicOr(counter + 1, __float_as_uint(total));
}

template <Branch BRANCH, bool POSSIBLE, bool RESULT_KEPT> __global__ void chain(PARAMETERS) {
    unsigned state = global_id() / 32;
    for (unsigned round = 0; round < ROUNDS; round++) state = state * 0x2c1b3c6du + input[(state >> 8) % TABLE];
    if (POSSIBLE && (state >> 1) >= job.a) {
        if constexpr (BRANCH == COUNT) atomicAdd(log, 1);
        if constexpr (BRANCH == STORE) log[0] = 1;
        if constexpr (BRANCH == HEAVY) heavy_branch(input, log, state);
    }
    if constexpr (RESULT_KEPT) output[global_id()] = state;
}

// float-add. The job is pairs, bins, the order's multiplier, and whether to log the attempts.

enum Way { NO_UPDATE, INTEGER, CAS_FROM_ZERO, CAS_LOAD_FIRST, EXCHANGE, NATIVE };

__device__ unsigned add_by_cas(unsigned *sum, float value, unsigned seen) {
    for (unsigned attempts = 1;; attempts++) {
        unsigned found = atomicCAS(sum, seen, __float_as_uint(__uint_as_float(seen) + value));
        if (found == seen) return attempts;
        seen = found;
    }
}

__device__ unsigned add_by_exchange(float *sum, float carried) {
    for (unsigned attempts = 1;; attempts++) {
        carried = atomicExch(sum, carried + atomicExch(sum, 0.0f));
        if (carried == 0) return attempts;
    }
}

template <Way WAY> __global__ void scatter(PARAMETERS) {
    uint2 pair = reinterpret_cast<const uint2 *>(input)[(global_id() * job.b) & (job.size - 1)];
    unsigned bin = pair.x & (job.a - 1), attempts = 1, *bits = output + bin;
    float value = __uint_as_float(pair.y), *sum = reinterpret_cast<float *>(bits);
    if (WAY == NO_UPDATE && value < -float(bin)) *sum = value;
    if constexpr (WAY == INTEGER) atomicAdd(bits, __float2uint_rn(value * 1024));
    if constexpr (WAY == CAS_FROM_ZERO) attempts = add_by_cas(bits, value, 0);
    if constexpr (WAY == CAS_LOAD_FIRST) attempts = add_by_cas(bits, value, *(volatile unsigned *)bits);
    if constexpr (WAY == EXCHANGE) attempts = add_by_exchange(sum, value);
    if constexpr (WAY == NATIVE) atomicAdd(sum, value);
    if (job.c) log[global_id()] = attempts;
}

// subnormals. One thread adds the input's first word to the output's.

enum Sum { PLUS, ATOMIC_SUM, CAS_SUM };

template <Sum SUM, bool SHARED> __global__ void tiny_sum(PARAMETERS) {
    __shared__ unsigned local;
    local = *output;
    unsigned *bits = SHARED ? &local : output;
    float *sum = reinterpret_cast<float *>(bits), term = __uint_as_float(*input);
    __syncthreads();
    if constexpr (SUM == PLUS) *sum += term;
    if constexpr (SUM == ATOMIC_SUM) atomicAdd(sum, term);
    if constexpr (SUM == CAS_SUM) add_by_cas(bits, term, *bits);
    __syncthreads();
    if constexpr (SHARED) *output = local;
}

using Kernel = void (*)(Job, const unsigned *, unsigned *, unsigned *);

// A name is a study and a variant, as in the results file.
static const struct {
    const char *name;
    Kernel kernel;
} KERNELS[] = {
    {"one-workgroup/atomic", walk<float, ATOMIC>},
    {"one-workgroup/+=", walk<float, PLAIN>},
    {"one-workgroup/atomic, result used", walk<float, ATOMIC, true>},
    {"one-workgroup/+=, result used", walk<float, PLAIN, true>},
    {"loop-overhead/direct port: no add", walk<float, NO_ADD, false, false>},
    {"loop-overhead/direct port: atomic", walk<float, ATOMIC, false, false>},
    {"loop-overhead/direct port: +=", walk<float, PLAIN, false, false>},
    {"loop-overhead/unrolled: no add", walk<float, NO_ADD>},
    {"loop-overhead/unrolled: atomic", walk<float, ATOMIC>},
    {"loop-overhead/unrolled: +=", walk<float, PLAIN>},
    {"whole-gpu/+=", walk<unsigned, PLAIN>},
    {"whole-gpu/atomic", walk<unsigned, ATOMIC>},
    {"whole-gpu/workgroup atomics", walk<unsigned, IN_SHARED>},
    {"branch/false at run time", chain<COUNT, true, false>},
    {"branch/false at compile time", chain<COUNT, false, false>},
    {"branch/atomic removed", chain<EMPTY, true, false>},
    {"branch/plain store instead", chain<STORE, true, false>},
    {"branch/heavy branch", chain<HEAVY, true, false>},
    {"branch/live: false at run time", chain<COUNT, true, true>},
    {"branch/live: false at compile time", chain<COUNT, false, true>},
    {"branch/live: atomic removed", chain<EMPTY, true, true>},
    {"branch/live: plain store instead", chain<STORE, true, true>},
    {"branch/live: heavy branch", chain<HEAVY, true, true>},
    {"contention/no update", scatter<NO_UPDATE>},
    {"contention/integer atomic", scatter<INTEGER>},
    {"contention/CAS from zero", scatter<CAS_FROM_ZERO>},
    {"contention/CAS, load first", scatter<CAS_LOAD_FIRST>},
    {"contention/exchange loop", scatter<EXCHANGE>},
    {"contention/f32 atomic", scatter<NATIVE>},
    {"sums/+=", tiny_sum<PLUS, false>},
    {"sums/atomic, storage", tiny_sum<ATOMIC_SUM, false>},
    {"sums/atomic, workgroup", tiny_sum<ATOMIC_SUM, true>},
    {"sums/CAS, storage", tiny_sum<CAS_SUM, false>},
    {"sums/CAS, workgroup", tiny_sum<CAS_SUM, true>},
};

static Kernel named(const char *name) {
    for (auto &entry : KERNELS)
        if (std::strcmp(entry.name, name) == 0) return entry.kernel;
    return nullptr;
}

// The registers that a thread of the kernel takes, or -1 if there is no such kernel.
extern "C" int registers(const char *name) {
    cudaFuncAttributes attributes;
    Kernel kernel = named(name);
    return kernel && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess ? attributes.numRegs : -1;
}

extern "C" int launch(const char *name, int blocks, int threads, int repeats, const Job *job, const unsigned *input,
                      unsigned *output, unsigned *log) {
    Kernel kernel = named(name);
    if (!kernel) return cudaErrorInvalidDeviceFunction;
    for (int repeat = 0; repeat < repeats; repeat++) kernel<<<blocks, threads>>>(*job, input, output, log);
    return cudaGetLastError();
}
