@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

// The host has put the first term in place.
fn add(first: u32, second: u32) {
    sums[0] += bitcast<f32>(second);
}
