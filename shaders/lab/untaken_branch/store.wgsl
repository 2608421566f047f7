@group(0) @binding(3) var<storage, read_write> counter: array<u32>;

fn in_branch(state: u32) {
    counter[0] = 1u;
}
