// Finds the range of the values' exponents, as a side job of any kernel that reads them.

@group(0) @binding(2) var<storage, read_write> tables: array<atomic<u32>>;

var<private> own_range: vec3<u32>;
var<workgroup> group_range: array<atomic<u32>, 3>;

// A barrier must come between this and share_range.
fn clear_range(thread: u32) {
    if thread < 3u {
        atomicStore(&group_range[thread], 0u);
    }
}

fn note_range(bits: vec2<u32>) {
    let number = accrue_decode_float(bits, accrue_VALUE);
    let bit = u32(number.exponent - accrue_least_exponent(accrue_VALUE));
    let extent = select(vec2(bit, ~bit), vec2(0u), accrue_is_zero(number.magnitude));
    own_range = max(own_range, vec3(extent, u32(number.flags != 0u)));
}

// A barrier must come between this and publish_range.
fn share_range() {
    for (var word = 0u; word < 3u; word++) {
        if own_range[word] > atomicLoad(&group_range[word]) {
            atomicMax(&group_range[word], own_range[word]);
        }
    }
}

fn publish_range(thread: u32) {
    if thread < 3u {
        atomicMax(&tables[thread], atomicLoad(&group_range[thread]));
    }
}
