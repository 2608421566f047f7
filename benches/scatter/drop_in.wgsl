// A user's kernel: the same loads as the CUDA one, and a drop-in accumulator for its atomicAdd.

@group(0) @binding(0) var<storage, read> indices: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read> values: array<vec4<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
    let quad = id.y * grid.x * 256u + id.x;
    if quad < arrayLength(&indices) {
        let bins = indices[quad];
        let four = values[quad];
        sums_add(bins.x, four.x);
        sums_add(bins.y, four.y);
        sums_add(bins.z, four.z);
        sums_add(bins.w, four.w);
    }
}
