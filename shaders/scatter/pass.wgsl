// What every scatter kernel is told. A pass handles one chunk of the rows and one slab of the bins.

struct Params {
    rows: u32,
    first_row: u32,
    // Elements between the start of a binding and the data.
    index_skip: u32,
    value_skip: u32,
    result_skip: u32,
    position_skip: u32,
    bins: u32,
    first_bin: u32,
    slab_bins: u32,
    // Cells in a plane of the accumulator.
    stride: u32,
    // Elements for each workgroup; for a piece of a partition, rows.
    span: u32,
    // Whether this pass is the one that counts indices out of range.
    counts_dropped: u32,
    key_round: u32,
    // A mantissa of 0 asks for a step from the survey, with the exponent as an offset.
    step_mantissa: u32,
    step_exponent: i32,
    // A partition has 2^part_bits bins, and a parent 2^child_bits partitions.
    part_bits: u32,
    child_bits: u32,
    parts: u32,
    // A partition with more rows than this is cut into pieces.
    whole_rows: u32,
    piece_limit: u32,
    // The words of `tables` that the prepare pass clears.
    clear_start: u32,
    clear_end: u32,
    // Whether the sample of the indices decides between merging and partitioning.
    sampled: u32,
    two: u32,
    // Where the slab's partitions start, when one partitioning serves several slabs.
    first_part: u32,
}

// What earlier passes found out.
struct Facts {
    runs_are_long: u32,
    records: u32,
    extra_pieces: u32,
    pooled_parts: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read_write> status: accrue_Status;

const NOWHERE = 0xffffffffu;

// The first words of `tables`: the survey of the values, in bits above the smallest subnormal.
const HIGHEST_BIT = 0u;
const LOWEST_BIT_COMPLEMENT = 1u;
const ANY_NON_FINITE = 2u;

// The grid's y is left for blocks of cells; z takes what does not fit x.
fn group_number(id: vec3<u32>, grid: vec3<u32>) -> u32 {
    return id.z * grid.x + id.x;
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

// The last thing a kernel does. Mesa 22 ends all loops of an invocation after 65,535 turns in
// total; the planner stays far below that, and this turns any miss into an error.
fn report_faults() {
    var turns = 0u;
    while turns < params.two {
        turns++;
    }
    faults |= select(0u, accrue_LOOP_CUT, turns != 2u);
    if faults != 0u && (faults & ~atomicLoad(&status.faults)) != 0u {
        atomicOr(&status.faults, faults);
    }
}
