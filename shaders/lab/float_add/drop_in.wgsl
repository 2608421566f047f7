// Goes with the WGSL of a drop-in accumulator named `sums`.

fn add(bin: u32, value: f32) -> u32 {
    sums_add(bin, value);
    return 1u;
}
