// Guesses the range of the values, for the first window of every partition.

// imports: scatter/partitioned/listing, scatter/pass, scatter/range
// needs: THREADS, WIDTH, load_value

const PROBES = 1024u;

fn sample_values(thread: u32) {
    clear_range(thread);
    for (var first = 0u; first < select(PROBES, 0u, params.rows == 0u); first += THREADS) {
        note_range(load_value(probed(first + thread, PROBES, params.rows * WIDTH)));
    }
    workgroupBarrier();
    share_range();
    workgroupBarrier();
    if thread <= ANY_NON_FINITE {
        atomicStore(&tables[thread], atomicLoad(&group_range[thread]));
    }
}
