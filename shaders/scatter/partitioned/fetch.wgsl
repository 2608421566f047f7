// Fetches an invocation's next quad, from the records or, with `pulls`, from the input.

// imports: scatter/partitioned/indices, scatter/partitioned/piece, scatter/partitioned/pulled_runs
// imports: scatter/partitioned/sorted_runs, scatter/partitioned/tables, scatter/pass
// needs: KEY_MASK, Keys, READS_VALUES, WORDS, bins_of, pull_indices, pull_words

@group(0) @binding(9) var<storage, read> record_keys: array<Keys>;
@group(0) @binding(10) var<storage, read> record_words: array<vec4<u32>>;

// Nothing looks into it until its turn comes, so that it can be on its way meanwhile.
struct Fetched {
    // False once the invocation has had all its quads. Any before that may be empty.
    is_there: bool,
    indices: Indices,
    keys: Keys,
    // Where the quad starts in its run, and the rows of that.
    offset: u32,
    rows: u32,
    words: array<vec4<u32>, WORDS>,
}

fn fetch_pulled() -> Fetched {
    var fetched: Fetched;
    let quad = quad_in(first_step + firstTrailingBit(steps_left));
    fetched.is_there = (steps_left != 0u) & (quad < listed_quads);
    steps_left &= steps_left - 1u;
    if fetched.is_there {
        fetched.indices = pull_indices(first_row_of(quad));
        fetched.words = pull_words(first_row_of(quad));
    }
    return fetched;
}

// FXC could not unroll this loop if it filled a member of a struct.
fn words_of_records(quad: u32) -> array<vec4<u32>, WORDS> {
    var words: array<vec4<u32>, WORDS>;
    for (var word = 0u; word < WORDS; word++) {
        words[word] = vec4(1u);
        if READS_VALUES {
            words[word] = record_words[word * partitions.record_quads + quad];
        }
    }
    return words;
}

fn fetch_record() -> Fetched {
    var fetched: Fetched;
    let has_quad = reach_next_quad();
    fetched.is_there = has_quad | (walk.stripe < walk.stripes.count);
    fetched.offset = 4u * walk.quad - walk.first_row;
    fetched.rows = walk.rows;
    // Without the branch, NVIDIA's Vulkan driver puts these loads off until they are needed.
    if has_quad {
        fetched.keys = record_keys[walk.quad];
        fetched.words = words_of_records(walk.quad);
        walk.quad += walk.lanes;
    }
    return fetched;
}

fn fetch_next(pulls: bool) -> Fetched {
    if pulls {
        return fetch_pulled();
    }
    return fetch_record();
}

// Counted from the workgroup's first bin, with `own_bins` or more for the rows of others.
fn fetched_bins(fetched: Fetched, pulls: bool) -> vec4<u32> {
    if pulls {
        return narrowed(fetched.indices) - (partitions.first_bin + first_own_bin);
    }
    let is_in_run = fetched.offset + vec4(0u, 1u, 2u, 3u) < vec4(fetched.rows);
    return select(vec4(NOWHERE), (bins_of(fetched.keys) - first_own_bin) & vec4(KEY_MASK), is_in_run);
}
