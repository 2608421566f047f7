// A pass that only finds the range of the values. Rows that are dropped must not coarsen a step,
// but may widen a window, and then no index is loaded.

fn visit(quad: Quad) {
    for (var lane = 0u; lane < 4u; lane++) {
        note_range(select(vec2(0u), vec2(quad.low[lane], quad.high[lane]), !STEP_FROM_DATA | quad.live[lane]));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    clear_range(thread);
    workgroupBarrier();
    walk_span(group_number(id, grid), thread, false);
    share_range();
    workgroupBarrier();
    publish_range(thread);
    report_faults();
}
