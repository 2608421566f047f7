// The control: reads the pair and updates nothing, since no value is negative.

@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

fn add(bin: u32, value: f32) -> u32 {
    if value < -f32(bin) {
        sums[bin] = value;
    }
    return 1u;
}
