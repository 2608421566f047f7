// Sorts a tile in workgroup memory. Each invocation holds QUADS quads of its rows.

// imports: scatter/partitioned/listing, scatter/partitioned/tables, scatter/pass
// needs: COUNTERS, Keys, QUADS, READS_VALUES, SORTS_TWICE, THREADS, TILE, WORDS, destination_of, keys_of

@group(0) @binding(9) var<storage, read_write> record_keys: array<Keys>;
@group(0) @binding(10) var<storage, read_write> record_words: array<vec4<u32>>;

// One word of every row at a time, which makes room for a long tile and long runs.
var<workgroup> staged: array<u32, TILE>;
// The rows of each run, and then where it starts. Rows that are left out make a last run.
var<workgroup> counters: array<atomic<u32>, COUNTERS>;
// The rows that have been placed: in the first word or, for parents, in one for each family.
var<workgroup> taken: array<atomic<u32>, FAMILY>;

// NOWHERE for a row that is left out.
var<private> own_bins: array<vec4<u32>, QUADS>;
var<private> own_words: array<array<vec4<u32>, WORDS>, QUADS>;
var<private> own_places: array<vec4<u32>, QUADS>;

// A barrier must follow.
fn clear_counters(thread: u32) {
    for (var run = thread; run <= partitions.runs; run += THREADS) {
        atomicStore(&counters[run], 0u);
    }
    if thread < FAMILY {
        atomicStore(&taken[thread], 0u);
    }
    clear_extremes(thread);
}

fn runs_of(bins: vec4<u32>, by_parent: bool) -> vec4<u32> {
    let parts = parts_of(bins);
    if !SORTS_TWICE {
        return parts;
    }
    let runs = select(parts & vec4(partitions.run_mask), parts >> vec4(partitions.parent_bits), by_parent);
    return select(runs, vec4(partitions.runs), bins == vec4(NOWHERE));
}

// Runs take their room in any order, so there is no prefix sum.
fn place_runs(tile: u32, thread: u32) {
    let reach = found_reach();
    list_reach(tile, reach, thread);
    for (var run = thread; run < partitions.runs; run += THREADS) {
        let rows = atomicLoad(&counters[run]);
        let start = atomicAdd(&taken[0], rows);
        atomicStore(&counters[run], start);
        list_run(tile, reach, run, (start << 16u) | rows, rows / sharers(reach));
    }
}

// Only speed needs the parents in order. Families are, and lanes mostly take their turns in order too.
fn place_parents(thread: u32) {
    let parents = min(partitions.runs, FAMILY * FAMILY);
    for (var parent = thread; parent < parents; parent += THREADS) {
        atomicStore(&counters[parent], atomicAdd(&taken[parent / FAMILY], atomicLoad(&counters[parent])));
    }
    workgroupBarrier();
    for (var parent = thread; parent < parents; parent += THREADS) {
        var start = 0u;
        for (var family = 0u; family < FAMILY; family++) {
            start += select(0u, atomicLoad(&taken[family]), family < parent / FAMILY);
        }
        atomicAdd(&counters[parent], start);
    }
}

// Gives each row its place, and returns how many are not left out. Runs of partitions are listed as those of `tile`.
fn rank_rows(tile: u32, by_parent: bool, thread: u32) -> u32 {
    for (var quad = 0u; quad < QUADS; quad++) {
        let at = runs_of(own_bins[quad], by_parent);
        let ranks = vec4(atomicAdd(&counters[at.x], 1u), atomicAdd(&counters[at.y], 1u), atomicAdd(&counters[at.z], 1u), atomicAdd(&counters[at.w], 1u));
        own_places[quad] = (ranks << vec4(16u)) | at;
    }
    workgroupBarrier();
    if by_parent {
        place_parents(thread);
    } else {
        place_runs(tile, thread);
    }
    if thread == THREADS - 1u {
        atomicStore(&counters[partitions.runs], TILE - atomicLoad(&counters[partitions.runs]));
    }
    workgroupBarrier();
    for (var quad = 0u; quad < QUADS; quad++) {
        let at = own_places[quad] & vec4(0xffffu);
        let starts = vec4(atomicLoad(&counters[at.x]), atomicLoad(&counters[at.y]), atomicLoad(&counters[at.z]), atomicLoad(&counters[at.w]));
        let places = starts + (own_places[quad] >> vec4(16u));
        // The rows of a quad lie a quarter of the tile apart, so that neighbouring lanes fetch neighbouring words.
        own_places[quad] = (places & vec4(3u)) * (TILE / 4u) + (places >> vec4(2u));
    }
    return atomicLoad(&counters[partitions.runs]);
}

fn stage(quad: u32, words: vec4<u32>) {
    let at = own_places[quad];
    staged[at.x] = words.x;
    staged[at.y] = words.y;
    staged[at.z] = words.z;
    staged[at.w] = words.w;
}

// The remainder shows compilers that no bounds check is needed.
fn position_of(quad: u32, thread: u32) -> u32 {
    return quad * THREADS + thread % THREADS;
}

fn unstaged(position: u32) -> vec4<u32> {
    let at = position + TILE / 4u * vec4(0u, 1u, 2u, 3u);
    return vec4(staged[at.x], staged[at.y], staged[at.z], staged[at.w]);
}

// A loop over the words would not be unrolled, and would push them out of the registers.
fn write_word(word: u32, tile: u32, rows: u32, thread: u32) {
    if READS_VALUES && word < WORDS {
        if word != 0u {
            workgroupBarrier();
        }
        for (var quad = 0u; quad < QUADS; quad++) {
            stage(quad, own_words[quad][min(word, WORDS - 1u)]);
        }
        workgroupBarrier();
        for (var quad = 0u; quad < QUADS; quad++) {
            let position = position_of(quad, thread);
            if 4u * position < rows {
                record_words[word * partitions.record_quads + destination_of(tile, position)] = unstaged(position);
            }
        }
    }
}

// Writes the first `rows` ranked rows in order, each quad to the kernel's `destination_of` its position. It leaves the
// counters clear.
fn write_records(tile: u32, rows: u32, thread: u32) {
    for (var quad = 0u; quad < QUADS; quad++) {
        stage(quad, own_bins[quad]);
    }
    workgroupBarrier();
    clear_counters(thread);
    for (var quad = 0u; quad < QUADS; quad++) {
        let position = position_of(quad, thread);
        if 4u * position < rows {
            record_keys[destination_of(tile, position)] = keys_of(unstaged(position));
        }
    }
    workgroupBarrier();
    write_word(0u, tile, rows, thread);
    write_word(1u, tile, rows, thread);
    write_word(2u, tile, rows, thread);
    write_word(3u, tile, rows, thread);
}
