// A user's shader, which adds each row to the drop-in accumulator `sums` in the way that it names.

struct Row {
    bin: u32,
    way: u32,
    bits: u32,
}

@group(0) @binding(1) var<storage, read> rows: array<Row>;

@compute @workgroup_size(64)
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    sums_begin_workgroup(thread, 64u, group.x);
    let row = rows[id.x];
    let value = bitcast<f32>(row.bits);
    if row.way == 0u {
        sums_add_bits(row.bin, row.bits);
    } else if row.way == 1u {
        sums_add(row.bin, value);
    } else if row.way == 2u {
        sums_add_vec2(row.bin / 2u, select(vec2(value, 0.0), vec2(0.0, value), row.bin % 2u == 1u));
    } else {
        sums_add_in_workgroup(row.bin, value);
    }
    sums_end_workgroup(thread, 64u);
}
