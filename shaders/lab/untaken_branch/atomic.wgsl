@group(0) @binding(3) var<storage, read_write> counter: array<atomic<u32>>;

fn in_branch(state: u32) {
    atomicAdd(&counter[0], 1u);
}
