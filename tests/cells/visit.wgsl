// Counts how often each of 256 particles meets each other one within a distance of 1. The upper
// half of its count with itself is how often it is in its own cell.

@group(0) @binding(0) var<storage, read> positions: array<near_Point>;
@group(0) @binding(1) var<storage, read_write> met: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = near_cell(positions[id.x]);
    for (var slot = near_offsets[cell]; slot < near_offsets[cell + 1u]; slot++) {
        met[id.x * 257u] += u32(near_ids[slot] == id.x) << 16u;
    }
    var walk = near_around(positions[id.x]);
    while near_next(&walk) {
        let apart = near_separation(positions[id.x], positions[walk.id]);
        met[id.x * 256u + walk.id] += u32(dot(apart, apart) <= 1.0);
    }
}
