// Shares the runs of a piece that lie in the input. Their units are listed first, and then all invocations go through
// them together, a quad each in a step.

// imports: scatter/partitioned/indices, scatter/partitioned/piece, scatter/partitioned/tables, scatter/quad
// needs: LIST_LENGTH, THREADS, TILE, WALKERS, add_fetches, pull_indices

// In MINGLED runs, an invocation looks at the indices of this many steps first, and fetches only the quads with rows of
// its own. Where neighbouring quads go to different partitions, as in a mesh, all lanes then still have work in each turn.
const LOOKS = 8u;

// The first row of each unit.
var<workgroup> listed: array<atomic<u32>, LIST_LENGTH>;
// The units that want to be listed and, in the upper half, the runs that are MINGLED.
var<workgroup> listed_count: atomic<u32>;

var<private> listed_quads: u32;
var<private> first_step: u32;
// A bit for each step of the batch that is still to be fetched.
var<private> steps_left: u32;
var<private> own_walker: u32;

// Among the listed ones. The lanes move along from step to step, so that each gets its share of any pattern.
fn quad_in(step: u32) -> u32 {
    return step * WALKERS + (own_walker + step) % WALKERS;
}

fn first_row_of(quad: u32) -> u32 {
    return atomicLoad(&listed[min(quad, listed_quads - 1u) / UNIT_QUADS]) + 4u * (quad % UNIT_QUADS);
}

fn has_own_rows(quad: u32) -> bool {
    let indices = narrowed(pull_indices(first_row_of(quad)));
    return smallest(indices - (partitions.first_bin + first_own_bin)) < own_bins;
}

fn add_listed(units: u32, are_mingled: bool) {
    listed_quads = units * UNIT_QUADS;
    let steps = select(0u, (listed_quads + WALKERS - 1u) / WALKERS, own_walker < WALKERS);
    for (first_step = 0u; first_step < steps; first_step += select(32u, LOOKS, are_mingled)) {
        steps_left = NOWHERE >> (32u - min(steps - first_step, 32u));
        if are_mingled {
            var wanted = 0u;
            for (var step = 0u; step < LOOKS; step++) {
                wanted |= u32(has_own_rows(quad_in(first_step + step))) << step;
            }
            steps_left &= wanted;
        }
        add_fetches(true);
    }
}

// A barrier must follow.
fn forget_listed(thread: u32) {
    if thread == 0u {
        atomicStore(&listed_count, 0u);
    }
}

// `count` is that of the stripes, in a form that compilers know to be the same for all invocations.
fn add_pulled_runs(stripes: Stripes, count: u32, walker: u32, thread: u32) {
    own_walker = walker;
    for (var first = 0u; first < count; first += THREADS) {
        let entry = load_entry(stripes, first + thread);
        let run = run_in(entry, true);
        var units = run & ((1u << UNITS) - 1u);
        loop {
            if units != 0u {
                var at = atomicAdd(&listed_count, countOneBits(units) + (u32(run >= MINGLED) << 16u)) & 0xffffu;
                for (; units != 0u && at < LIST_LENGTH; at++) {
                    atomicStore(&listed[at], entry.tile * TILE + 4u * UNIT_QUADS * firstTrailingBit(units));
                    units &= units - 1u;
                }
            }
            let counts = workgroupUniformLoad(&listed_count);
            let waiting = counts & 0xffffu;
            forget_listed(thread);
            add_listed(min(waiting, LIST_LENGTH), counts != waiting);
            workgroupBarrier();
            if waiting <= LIST_LENGTH {
                break;
            }
        }
    }
}
