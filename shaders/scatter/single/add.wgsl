// A whole small job: each workgroup looks through all the indices for its few cells, sums their values, and writes
// the results.

// imports: scatter/dropped, scatter/local/empty, scatter/local/sweeps, scatter/pass, scatter/quad, scatter/quads
// imports: scatter/walk, scatter/workgroup/block
// needs: INDEX_QUADS, THREADS, WIDTH

// An invocation looks at this many quads before it adds any, so that their loads overlap.
const BATCH = 16u;

// Whether a quad may have a row for this workgroup, or an index that it must report.
fn matters(first: u32, end: u32, reports: bool) -> bool {
    var indices: vec4<u32>;
    if INDEX_QUADS {
        indices = index_quads[(params.index_skip + select(0u, first, first + 4u <= end)) / 4u];
    } else {
        indices = indices_of(min(first + vec4(0u, 1u, 2u, 3u), vec4(end - 1u)));
    }
    let offsets = indices * WIDTH + (first + vec4(0u, 1u, 2u, 3u)) % WIDTH - first_cell;
    return (first < end) & ((smallest(offsets) < all_slots) | (first + 4u > end) | (reports & (largest(indices) >= params.bins)));
}

fn sweep(thread: u32, is_first: bool) {
    let end = params.rows * WIDTH;
    let reports = is_first && first_cell == 0u;
    for (var start = 4u * thread; start < end; start += 4u * THREADS * BATCH) {
        var chosen = 0u;
        for (var turn = 0u; turn < BATCH; turn++) {
            chosen |= u32(matters(start + 4u * THREADS * turn, end, reports)) << turn;
        }
        for (; chosen != 0u; chosen &= chosen - 1u) {
            let first = start + 4u * THREADS * firstTrailingBit(chosen);
            visit_quad(load_quad(first, end), first, end);
        }
    }
    report_dropped(select(vec2(0u), dropped, reports));
}

fn empty_slots(thread: u32) {
    finish_slots(thread);
}

fn run(group: u32, block: u32, thread: u32) {
    accrue_seed = thread;
    sum_block(block, thread);
}
