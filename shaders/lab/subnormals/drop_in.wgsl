// Goes with the WGSL of a drop-in accumulator named `sums`.

fn add(first: u32, second: u32) {
    sums_add_bits(0u, first);
    sums_add_bits(0u, second);
}
