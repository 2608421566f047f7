// A user's shader, which counts how often the append `list` hands out each slot.

@group(0) @binding(1) var<storage, read_write> owners: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main() {
    let slot = list_claim(arrayLength(&owners));
    if slot != list_NO_SLOT {
        atomicAdd(&owners[slot], 1u);
    }
}
