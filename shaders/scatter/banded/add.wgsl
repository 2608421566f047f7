// Adds each value to its band. No add waits for what the word held, and neighbouring lanes add to
// neighbouring words, so the GPU's cache takes several at once.

// imports: number/decode, scatter/banded/ring, scatter/pass, scatter/quads, scatter/range, scatter/shared_range
// needs: BAND, COPIES, INDEX_QUADS, THREADS, WIDTH, WORDS, accrue_UNIT, accrue_VALUE, clear_cache, flush_cache
// needs: left_by_cache, load_index, load_value

@group(0) @binding(1) var<uniform> trial: Trial;
@group(0) @binding(4) var<storage, read_write> stored: array<atomic<i64>>;

// An element takes a lane for each of its words.
const ABREAST = THREADS / WORDS;
// From one of a lane's four elements to the next. Single values have no neighbours in the planes.
const STEP = select(ABREAST, 1u, INDEX_QUADS);

var<private> own_copy: u32;
var<private> own_word: u32;
var<private> dropped: u32;
var<private> first_dropped_complement: u32;

struct Loaded {
    bins: vec4<u32>,
    values: array<vec2<u32>, 4>,
}

fn load_four(first: u32, end: u32) -> Loaded {
    if INDEX_QUADS && first + 4u <= end {
        let values = value_quads[(params.value_skip + first) / 4u];
        let wide = array(vec2(values.x, 0u), vec2(values.y, 0u), vec2(values.z, 0u), vec2(values.w, 0u));
        return Loaded(index_quads[(params.index_skip + first) / 4u], wide);
    }
    let elements = min(first + STEP * vec4(0u, 1u, 2u, 3u), vec4(max(end, 1u) - 1u));
    let rows = elements / WIDTH;
    return Loaded(
        vec4(load_index(rows.x), load_index(rows.y), load_index(rows.z), load_index(rows.w)),
        array(load_value(elements.x), load_value(elements.y), load_value(elements.z), load_value(elements.w)),
    );
}

fn add_to_band(band: u32, cell: u32, term: i64) {
    if term != 0li {
        atomicAdd(&stored[first_word(band, own_copy, cell) + own_word], term);
    }
}

// This lane's word of a value that lies `shift` binades above the start of its band.
fn own_term(value: accrue_Number, shift: u32) -> i64 {
    if WORDS == 1u {
        return i64(select(i32(value.magnitude.x), -i32(value.magnitude.x), value.negative)) << shift;
    }
    let words = accrue_spread(value.negative, value.magnitude, shift);
    let own = select(words.yz, vec2(words.x, 0u), own_word == 0u);
    // By way of u64, since naga's SPIR-V extends the sign of a u32 that becomes an i64.
    return i64((u64(own.y) << 32u) | u64(own.x));
}

fn add_element(element: u32, end: u32, bin: u32, bits: vec2<u32>) {
    if (element >= end) | (bin >= params.bins) {
        if element < end && element % WIDTH == 0u && own_word == 0u {
            dropped++;
            first_dropped_complement = max(first_dropped_complement, ~(first_row() + element / WIDTH));
        }
        return;
    }
    note_range(bits);
    let value = accrue_decode_finite(bits, accrue_VALUE);
    let binade = u32(value.exponent - accrue_UNIT);
    let height = height_of(binade, trial.base);
    let cell = bin * WIDTH + element % WIDTH;
    add_to_band(height / BAND, cell, left_by_cache(cell, binade, own_term(value, height % BAND)));
}

fn run(group: u32, block: u32, thread: u32) {
    if trial.goes_ahead == 0u {
        return;
    }
    own_copy = group % COPIES;
    own_word = thread % WORDS;
    let end = min((group + 1u) * params.span, params.rows * WIDTH);
    var first = group * params.span + select(thread / WORDS, 4u * thread, INDEX_QUADS);
    var next = load_four(first, end);
    clear_range(thread);
    clear_cache(thread);
    workgroupBarrier();
    for (; first < end; first += 4u * ABREAST) {
        let four = next;
        next = load_four(first + 4u * ABREAST, end);
        add_element(first, end, four.bins.x, four.values[0]);
        add_element(first + STEP, end, four.bins.y, four.values[1]);
        add_element(first + 2u * STEP, end, four.bins.z, four.values[2]);
        add_element(first + 3u * STEP, end, four.bins.w, four.values[3]);
    }
    share_range();
    workgroupBarrier();
    publish_range(thread);
    flush_cache(thread);
    if dropped != 0u {
        atomicAdd(&tables[DROPPED], dropped);
        atomicMax(&tables[FIRST_DROPPED_COMPLEMENT], first_dropped_complement);
    }
    report_faults();
}
