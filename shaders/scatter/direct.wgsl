// The direct route: every value is added to the accumulator as it comes. It has no set-up, so it
// wins on tiny inputs; a hot bin serialises it.

fn visit(quad: Quad) {
    var rest = quad;
    for (var lane = 0u; lane < 4u; lane++) {
        if rest.live.x {
            accrue_store(rest.cells.x, accrue_term(value_at(rest, 0u, false), accrue_UNIT));
        }
        rest = turned(rest);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    accrue_seed = id.x * THREADS + thread;
    walk_span(group_number(id, grid), thread, true);
    report_faults();
}
