// Sorts tiles of dealt records by partition, where they lie. Their runs are listed after those of the input's tiles.

// imports: scatter/partitioned/listing, scatter/partitioned/tables, scatter/partitioned/tile, scatter/pass, scatter/quad
// needs: QUADS, READS_VALUES, THREADS, TILE, WORDS

const SLICE = TILE / SLICES;

var<workgroup> dealt_extent: array<atomic<u32>, 2>;

// The next tile's keys, and the rows that the source of each dealt. They are on their way while this one is sorted.
var<private> coming: array<vec4<u32>, QUADS>;
var<private> coming_dealt: array<u32, QUADS>;

fn destination_of(tile: u32, position: u32) -> u32 {
    return tile * (TILE / 4u) + position;
}

fn blocks() -> u32 {
    return input_tiles() / SLICES;
}

fn load_keys(tile: u32, thread: u32) {
    for (var quad = 0u; quad < QUADS; quad++) {
        let position = quad * THREADS + thread;
        coming_dealt[quad] = atomicLoad(&tables[partitions.dealt_rows + tile % blocks() * SLICES + 4u * position / SLICE]);
        coming[quad] = record_keys[destination_of(tile, position)];
    }
}

// An invocation loads only what it later overwrites itself.
fn take_records(tile: u32, thread: u32) {
    for (var quad = 0u; quad < QUADS; quad++) {
        let position = quad * THREADS + thread;
        let ranks = tile / blocks() * SLICE + 4u * position % SLICE + vec4(0u, 1u, 2u, 3u);
        own_bins[quad] = select(vec4(NOWHERE), coming[quad], ranks < vec4(coming_dealt[quad]));
        for (var word = 0u; READS_VALUES && word < WORDS; word++) {
            own_words[quad][word] = record_words[word * partitions.record_quads + destination_of(tile, position)];
        }
    }
}

fn find_reach(thread: u32) {
    var bins = vec2(NOWHERE, 0u);
    for (var quad = 0u; quad < QUADS; quad++) {
        bins = vec2(min(bins.x, smallest(own_bins[quad])), max(bins.y, largest(own_bins[quad] + 1u)));
    }
    let parts = parts_of(vec4(bins.x, bins.y - 1u, 0u, 0u));
    // A few lanes go first, which leaves little for the crowd to change.
    if bins.y != 0u && thread % 33u == 0u {
        reach_to(parts.x, parts.y + 1u);
    }
    workgroupBarrier();
    if bins.y != 0u {
        reach_to(parts.x, parts.y + 1u);
    }
}

fn run(group: u32, block: u32, thread: u32) {
    clear_counters(thread);
    if thread < 2u {
        atomicStore(&dealt_extent[thread], atomicLoad(&tables[DEALT_EXTENT + thread]));
    }
    let dealers = dealers_within(vec2(workgroupUniformLoad(&dealt_extent[0]), workgroupUniformLoad(&dealt_extent[1])));
    let groups = max((input_tiles() + partitions.tiles_each - 1u) / partitions.tiles_each, 1u);
    let each = (dealers.count * SLICES + groups - 1u) / groups;
    let end = min((group + 1u) * each, dealers.count * SLICES);
    var next = dealt_tile(dealers, group * each);
    if group * each < end {
        load_keys(next, thread);
    }
    for (var number = group * each; number < end; number++) {
        let tile = next;
        take_records(tile, thread);
        // A load in a branch would be waited for at its end, so the last tile's keys are loaded twice.
        next = dealt_tile(dealers, min(number + 1u, end - 1u));
        load_keys(next, thread);
        find_reach(thread);
        write_records(tile, rank_rows(input_tiles() + number, false, thread), thread);
    }
    hand_in_tally();
}
