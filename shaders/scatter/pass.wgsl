// What every scatter kernel is told. A dispatch handles one chunk of the rows and one slab of the bins.

// imports: accumulate/status, kernel/loops, kernel/status

// Filled in by the host.
struct Params {
    rows: u32,
    first_row: u32,
    // Elements between the start of a binding and the data.
    index_skip: u32,
    value_skip: u32,
    result_skip: u32,
    position_skip: u32,
    stored_skip: u32,
    bins: u32,
    first_bin: u32,
    slab_bins: u32,
    // Cells in a plane of the accumulator.
    stride: u32,
    // Elements for each workgroup.
    span: u32,
    // Whether this dispatch is the one that counts indices out of range.
    counts_dropped: u32,
    key_round: u32,
    // A mantissa of 0 asks for a step from the survey, with the exponent as an offset.
    step_mantissa: u32,
    step_exponent: i32,
    // Always 2, which the compiler must not know. It serves were_loops_cut, keeps constants in registers, and stops
    // unrolling.
    two: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// How many rows earlier batches had, as three digits of 11 bits. It comes last, since Mesa 22
// crashes if a branch depends on a kernel's fourth uniform buffer alone.
@group(0) @binding(19) var<uniform> origin: vec4<u32>;

const NOWHERE = 0xffffffffu;

// The first words of `tables`: the survey of the values, in bits above the smallest subnormal.
const HIGHEST_BIT = 0u;
const LOWEST_BIT_COMPLEMENT = 1u;
const ANY_NON_FINITE = 2u;

fn first_row() -> u32 {
    return params.first_row + origin.x + (origin.y << 11u) + (origin.z << 22u);
}

fn accrue_stride() -> u32 {
    return params.stride;
}

fn accrue_key_round() -> u32 {
    return params.key_round;
}

var<private> faults: u32;

fn accrue_report(fault: u32) {
    faults |= fault;
}

// The last thing a kernel does.
fn report_faults() {
    faults |= select(0u, accrue_LOOP_CUT, were_loops_cut(params.two));
    if faults != 0u && (faults & ~atomicLoad(&status.faults)) != 0u {
        atomicOr(&status.faults, faults);
    }
}
