@group(0) @binding(2) var<storage, read_write> sums: array<atomic<f32>>;

fn add(bin: u32, value: f32) -> u32 {
    atomicAdd(&sums[bin], value);
    return 1u;
}
