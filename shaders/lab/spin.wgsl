// Plain arithmetic of a chosen length, to try the clocks on.

struct Job {
    groups: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var state = id.x;
    for (var turn = 0u; turn < 1024u; turn++) {
        state = (state ^ (state >> 15u)) * 0x2c1b3c6du + job.groups;
    }
    if state == job.groups {
        sink[0] = id.x;
    }
}
