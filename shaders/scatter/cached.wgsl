// The cached route: hot bins are summed in workgroup memory, the rest go to the accumulator. With
// MERGES it is the merged route, which wins on sorted indices and on inputs too small to partition.

fn deposit(cell: u32, term: accrue_Term) {
    accrue_store_cached(cell, term);
}

fn deposit_four(four: Terms) {
    if four.live.x {
        deposit(four.places.x, four.terms[0]);
    }
    if four.live.y {
        deposit(four.places.y, four.terms[1]);
    }
    if four.live.z {
        deposit(four.places.z, four.terms[2]);
    }
    if four.live.w {
        deposit(four.places.w, four.terms[3]);
    }
}

fn visit(quad: Quad) {
    offer(quad, quad.cells, accrue_UNIT);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if params.sampled != 0u && facts.runs_are_long == 0u {
        return;
    }
    let group = group_number(id, grid);
    accrue_clear_cache(thread, THREADS, group);
    walk_span(group, thread, true);
    release();
    accrue_flush_cache(thread, THREADS);
    report_faults();
}
