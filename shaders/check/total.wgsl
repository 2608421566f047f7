// A user's shader, which reads the drop-in accumulator `sums`.

@group(0) @binding(1) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    totals[id.x] = sums_total_bits(id.x);
}
