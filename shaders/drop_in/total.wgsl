// Reading the accumulator from your own shader, in a later pass than the adding.

fn accrue_read(at: u32) -> vec2<u32> {
    return accrue_word_bits(atomicLoad(&accrue_buffer.words[at]));
}

fn accrue_report_overflow(cell: u32) {
    atomicMax(&accrue_buffer.status.first_overflow, ~cell);
}

// These totals have no initial value.
fn accrue_report_initial() {}

// The bits of the total of `bin` as an f32, rounded once; 0 for a bin that does not exist.
fn accrue_total_bits(bin: u32) -> u32 {
    if bin >= accrue_stride() {
        return 0u;
    }
    return accrue_result(accrue_stored_window(accrue_stride()), bin, bin, vec2(0u)).x;
}

fn accrue_total(bin: u32) -> f32 {
    return bitcast<f32>(accrue_total_bits(bin));
}
