// Sums one piece of a partition in workgroup memory. With POOLED, a workgroup that has a whole partition writes the
// results itself, and the accumulator has room only for the partitions that were cut into pieces.

// imports: accumulate/window, scatter/local/empty, scatter/local/sweeps, scatter/partitioned/piece
// imports: scatter/partitioned/plain_tables, scatter/partitioned/pulled_runs, scatter/partitioned/sorted_runs
// imports: scatter/partitioned/tables, scatter/pass, scatter/range
// needs: COLUMNS, POOLED, SORTS_TWICE, THREADS, WIDTH, accrue_FLAGGED, walker_of

// The number of `pulled` stripes, or NOWHERE if this workgroup has nothing to do.
var<workgroup> shared_stripes: atomic<u32>;

var<private> first_column: u32;
var<private> sorted: Stripes;
var<private> pulled: Stripes;

// The first bin of the slab, as records count.
fn slab_start() -> u32 {
    return params.first_bin - partitions.first_bin;
}

fn cell_at(position: u32) -> u32 {
    let first = (first_own_bin - slab_start()) * WIDTH;
    if COLUMNS == WIDTH {
        return first + position;
    }
    let column = first_column + position % COLUMNS;
    return select(NOWHERE, first + position / COLUMNS * WIDTH + column, column < WIDTH);
}

// Each partition's first piece comes first. The extra ones are short, and fill the gaps.
fn find_piece(group: u32) {
    let ends = parts_of(slab_start() + vec4(0u, params.slab_bins - 1u, 0u, 0u));
    let first_part = ends.x;
    let slab_parts = select(ends.y + 1u - first_part, 0u, params.slab_bins == 0u);
    if SORTS_TWICE {
        dealers = dealers_within(vec2(tables[DEALT_EXTENT], tables[DEALT_EXTENT + 1u]));
    }
    piece = Piece(first_part + group, 0u, 0u, 0u);
    if group >= slab_parts && group - slab_parts < tables[EXTRA_PIECES] {
        let extra = tables[partitions.extra_pieces + group - slab_parts];
        piece.part = extra & 0xffffu;
        piece.number = extra >> 16u;
    }
    if piece.part - first_part < slab_parts {
        piece.rows = tables[tally_of(piece.part, ROWS)];
        piece.pieces = pieces_for(piece.rows);
        sorted = stripes_of(SORTED_EXTENT);
        pulled = stripes_of(PULLED_EXTENT);
    }
}

fn sweep(thread: u32, is_first: bool) {
    forget_long_runs(thread);
    forget_listed(thread);
    let pulled_count = workgroupUniformLoad(&shared_stripes);
    add_sorted_runs(sorted, walker_of(thread));
    add_pulled_runs(pulled, pulled_count, walker_of(thread), thread);
}

fn empty_slots(thread: u32) {
    if POOLED && piece.pieces == 1u {
        finish_slots(thread);
        return;
    }
    var displacement = 0u;
    if POOLED {
        displacement = (tables[partitions.slots_of_parts + piece.part] - piece.part) * partitions.part_bins * WIDTH;
    }
    flush_slots(displacement, thread);
}

fn run(group: u32, block: u32, thread: u32) {
    let sampled = tables[min(thread, ANY_NON_FINITE)];
    find_piece(group);
    if accrue_FLAGGED && thread <= ANY_NON_FINITE {
        atomicStore(&group_range[thread], sampled);
    }
    if thread == 0u {
        let has_work = piece.number < piece.pieces && (POOLED || sorted.count + pulled.count != 0u);
        atomicStore(&shared_stripes, select(NOWHERE, pulled.count, has_work));
        if POOLED && group == 0u && block == 0u {
            tables[POOL_SLOTS_IN_USE] = tables[POOL_SLOTS_CLAIMED];
        }
    }
    if workgroupUniformLoad(&shared_stripes) == NOWHERE {
        return;
    }
    accrue_seed = group * THREADS + thread;
    first_column = block * COLUMNS;
    first_own_bin = max(piece.part * partitions.part_bins, slab_start());
    own_bins = min((piece.part + 1u) * partitions.part_bins, slab_start() + params.slab_bins) - first_own_bin;
    sum_slots(own_bins * COLUMNS, thread);
    report_faults();
}
