// Estimates the range of the values from a sample, in one workgroup.

const PROBES = 2048u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    clear_range(thread);
    workgroupBarrier();
    for (var turn = 0u; turn < PROBES / THREADS; turn++) {
        note_range(load_value(probed(turn * THREADS + thread, PROBES, params.rows * WIDTH)));
    }
    share_range();
    workgroupBarrier();
    if thread < 3u {
        atomicStore(&tables[thread], atomicLoad(&group_range[thread]));
    }
}
