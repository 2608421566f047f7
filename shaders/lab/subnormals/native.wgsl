@group(0) @binding(2) var<storage, read_write> sums: array<atomic<f32>>;

// The host has put the first term in place.
fn add(first: u32, second: u32) {
    atomicAdd(&sums[0], bitcast<f32>(second));
}
