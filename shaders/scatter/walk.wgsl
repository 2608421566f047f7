// Walks a workgroup's span of the input four elements at a time, and hands them to the kernel's
// `visit`. An element outside the slab is not live, and has the cell NOWHERE.

// imports: scatter/dropped, scatter/pass, scatter/quad, scatter/quads
// needs: ADJACENT, INDEX_QUADS, READS_VALUES, THREADS, VALUE_QUADS, WIDTH, load_index, load_value, visit

struct Loaded {
    indices: vec4<u32>,
    low: vec4<u32>,
    high: vec4<u32>,
}

var<private> dropped: vec2<u32>;

fn indices_of(elements: vec4<u32>) -> vec4<u32> {
    let rows = elements / WIDTH;
    return vec4(load_index(rows.x), load_index(rows.y), load_index(rows.z), load_index(rows.w));
}

// INDEX_QUADS and VALUE_QUADS: those have 32 bits each, and four of them start at a multiple of 16 bytes.
fn load_quad(first: u32, end: u32) -> Loaded {
    var quad: Loaded;
    if VALUE_QUADS && first + 4u <= end {
        quad.low = vec4(1u);
        if READS_VALUES {
            quad.low = value_quads[(params.value_skip + first) / 4u];
        }
        if INDEX_QUADS {
            quad.indices = index_quads[(params.index_skip + first) / 4u];
        } else {
            quad.indices = indices_of(select(first + vec4(0u, 1u, 2u, 3u), vec4(first), WIDTH % 4u == 0u));
        }
    } else if first < end {
        let elements = min(first + vec4(0u, 1u, 2u, 3u), vec4(end - 1u));
        let a = load_value(elements.x);
        let b = load_value(elements.y);
        let c = load_value(elements.z);
        let d = load_value(elements.w);
        quad = Loaded(indices_of(elements), vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y));
    }
    return quad;
}

fn visit_quad(quad: Loaded, first: u32, end: u32) {
    let elements = first + vec4(0u, 1u, 2u, 3u);
    let columns = elements % WIDTH;
    let rows = first_row() + elements / WIDTH;
    let bins = quad.indices - params.first_bin;
    var cells = bins * WIDTH + columns;
    if first + 4u > end || largest(bins) >= params.slab_bins {
        let present = elements < vec4(end);
        cells = select(vec4(NOWHERE), cells, present & (bins < vec4(params.slab_bins)));
        dropped = with_dropped(dropped, present & (quad.indices >= vec4(params.bins)) & (columns == vec4(0u)), rows);
    }
    visit(Quad(cells != vec4(NOWHERE), cells, rows, quad.low, quad.high));
}

// An invocation takes ADJACENT quads in a row, and then steps over those of the others.
fn after(first: u32) -> u32 {
    return first + 4u + select(0u, 4u * ADJACENT * (THREADS - 1u), (first / 4u + 1u) % ADJACENT == 0u);
}

// Of several walks over the same span, only one may count its indices out of range.
fn walk_span(group: u32, thread: u32, counts_dropped: bool) {
    let end = min((group + 1u) * params.span, params.rows * WIDTH);
    var first = group * params.span + 4u * ADJACENT * thread;
    var next = load_quad(first, end);
    dropped = vec2(0u);
    for (; first < end; first = after(first)) {
        // The next load is under way while this quad is added.
        let quad = next;
        next = load_quad(after(first), end);
        visit_quad(quad, first, end);
    }
    report_dropped(select(vec2(0u), dropped, counts_dropped));
}
