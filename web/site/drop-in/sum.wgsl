// The functions that start with heat_ come from heat.wgsl, which also declares binding 0.

@group(0) @binding(1) var<storage, read> values: array<f32>;
@group(0) @binding(2) var<storage, read_write> totals: array<f32>;

@compute @workgroup_size(64)
fn add(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&values) {
        heat_add(0u, values[id.x]);
    }
}

@compute @workgroup_size(1)
fn total(@builtin(global_invocation_id) id: vec3<u32>) {
    totals[id.x] = heat_total(id.x);
}
