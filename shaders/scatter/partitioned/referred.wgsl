// For wider rows, which stay in the input while records carry their numbers. An invocation keeps one of a block of
// COLUMNS, so neighbouring lanes read neighbouring values.

// imports: scatter/local/sweeps, scatter/partitioned/fetch, scatter/pass, scatter/quad
// needs: COLUMNS, THREADS, WIDTH, accrue_VALUE, cell_at, first_column, load_value

const WALKERS = THREADS / COLUMNS;

var<private> own_column: u32;

fn walker_of(thread: u32) -> u32 {
    own_column = thread % COLUMNS;
    return select(NOWHERE, thread / COLUMNS, first_column + own_column < WIDTH);
}

fn slot_at(position: u32) -> u32 {
    return position;
}

// The values of the rows that are this workgroup's. Their `cells` are their slots as yet.
fn load_column(fetched: Fetched, pulls: bool) -> Quad {
    let bins = fetched_bins(fetched, pulls);
    let live = bins < vec4(own_bins);
    let rows = select(vec4(0u), fetched.words[0], live);
    let at = rows * WIDTH + first_column + own_column;
    let values = array(load_value(at.x), load_value(at.y), load_value(at.z), load_value(at.w));
    return Quad(
        live,
        select(vec4(NOWHERE), bins * COLUMNS + own_column, live),
        first_row() + rows,
        vec4(values[0].x, values[1].x, values[2].x, values[3].x),
        vec4(values[0].y, values[1].y, values[2].y, values[3].y),
    );
}

// Records are loaded two turns ahead, and the values that they point to one.
fn add_fetches(pulls: bool) {
    var next = fetch_next(pulls);
    var coming: Quad;
    for (var is_coming = false; is_coming || next.is_there;) {
        var quad = coming;
        let has_come = is_coming;
        is_coming = next.is_there;
        if is_coming {
            coming = load_column(next, pulls);
        }
        // Either way it does the same, but NVIDIA's compilers keep the loads on their way only so.
        if accrue_VALUE.bits == 64u || is_coming {
            next = fetch_next(pulls);
        }
        if has_come {
            let slots = quad.cells;
            quad.cells = vec4(cell_at(slots.x), cell_at(slots.y), cell_at(slots.z), cell_at(slots.w));
            take(quad, slots);
        }
    }
}
