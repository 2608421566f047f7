// Reads tiles of the input. From the first that is not local on, it sorts each by partition or, with SORTS_TWICE, by
// parent, and deals it.

// imports: scatter/dropped, scatter/partitioned/listing, scatter/partitioned/locality, scatter/partitioned/loose_rows
// imports: scatter/partitioned/packed_rows, scatter/partitioned/tables, scatter/partitioned/tile, scatter/pass, scatter/quad
// imports: scatter/partitioned/indices, scatter/partitioned/sample
// needs: PACKED, PACKED_INDICES, QUADS, SAMPLES, SORTS_TWICE, THREADS, TILE

fn destination_of(tile: u32, position: u32) -> u32 {
    const SLICE = TILE / 4u / SLICES;
    if SORTS_TWICE {
        return (position / SLICE * input_tiles() + tile) * SLICE + position % SLICE;
    }
    return tile * (TILE / 4u) + position;
}

// The next tile's, which are on their way while this one is sorted.
var<private> coming: array<Indices, QUADS>;

fn is_whole(tile: u32) -> bool {
    return (tile + 1u) * TILE <= params.rows;
}

fn load_indices(tile: u32, thread: u32) {
    let first = tile * TILE + 4u * thread;
    if PACKED_INDICES && is_whole(tile) {
        for (var quad = 0u; quad < QUADS; quad++) {
            coming[quad] = packed_indices(first + 4u * THREADS * quad);
        }
    } else {
        for (var quad = 0u; quad < QUADS; quad++) {
            coming[quad] = loose_indices(first + 4u * THREADS * quad);
        }
    }
}

fn load_words(tile: u32, thread: u32) {
    let first = tile * TILE + 4u * thread;
    if PACKED && is_whole(tile) {
        for (var quad = 0u; quad < QUADS; quad++) {
            own_words[quad] = packed_words(first + 4u * THREADS * quad);
        }
    } else {
        for (var quad = 0u; quad < QUADS; quad++) {
            own_words[quad] = loose_words(first + 4u * THREADS * quad);
        }
    }
}

// Turns the indices into bins that count from the first, and reports those out of range.
fn screen_indices(tile: u32, thread: u32) {
    var highest = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        own_bins[quad] = narrowed(coming[quad]) - params.first_bin;
        highest = max(highest, largest(own_bins[quad]));
    }
    if is_whole(tile) && highest < params.slab_bins {
        return;
    }
    var dropped = vec2(0u);
    for (var quad = 0u; quad < QUADS; quad++) {
        let rows = tile * TILE + 4u * (quad * THREADS + thread) + vec4(0u, 1u, 2u, 3u);
        let present = rows < vec4(params.rows);
        dropped = with_dropped(dropped, present & (own_bins[quad] + params.first_bin >= vec4(params.bins)), first_row() + rows);
        own_bins[quad] = select(vec4(NOWHERE), own_bins[quad], present & (own_bins[quad] < vec4(params.slab_bins)));
    }
    report_dropped(dropped);
}

fn note_dealt(tile: u32, rows: u32, thread: u32) {
    if SORTS_TWICE && thread == 0u {
        atomicStore(&tables[partitions.dealt_rows + tile], rows);
        if rows != 0u {
            atomicMax(&tables[DEALT_EXTENT], ~tile);
            atomicMax(&tables[DEALT_EXTENT + 1u], tile + 1u);
        }
    }
}

// Returns whether the tile could stay as it is.
fn try_pulling(tile: u32, thread: u32) -> bool {
    let stays = is_local(thread);
    if stays {
        list_pulled_runs(tile, thread);
        note_dealt(tile, 0u, thread);
    }
    workgroupBarrier();
    clear_units(thread);
    workgroupBarrier();
    return stays;
}

fn sort_tile(tile: u32, thread: u32) {
    load_words(tile, thread);
    let rows = rank_rows(tile, SORTS_TWICE, thread);
    list_reach(tile, vec2(NO_REACH, 0u), thread);
    note_dealt(tile, rows, thread);
    write_records(tile, rows, thread);
}

fn run(group: u32, block: u32, thread: u32) {
    let first = group * partitions.tiles_each;
    let end = min(first + partitions.tiles_each, input_tiles());
    // The last workgroup often has time to spare.
    if SAMPLES && first < end && end == input_tiles() {
        sample_values(thread);
    }
    clear_units(thread);
    workgroupBarrier();
    // Looking takes a tenth of the time of sorting, and seldom finds a local tile after one that is not.
    var pulls = true;
    for (var next = first; next <= end; next++) {
        if next > first {
            screen_indices(next - 1u, thread);
        }
        if next < end {
            load_indices(next, thread);
        }
        if next > first {
            pulls &= is_whole(next - 1u);
            if pulls {
                pulls = try_pulling(next - 1u, thread);
            }
            if !pulls {
                sort_tile(next - 1u, thread);
            }
        }
    }
    hand_in_tally();
}
