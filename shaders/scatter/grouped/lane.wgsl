// What an invocation of `sum` works on, and how it reads its rows: four at a time, so that the loads overlap.

// imports: accumulate/status, scatter/grouped/known_listing, scatter/grouped/known_totals, scatter/grouped/tables
// imports: number/decode, number/encode, scatter/pass, scatter/quad
// needs: ENTRY_WORDS, EXTREME, GATHERS, LISTS_ROWS, LISTS_SOURCES, Row, SKIPS_SORTED, WEIGHTED, accrue_SMALLEST_WINS
// needs: accrue_VALUE, load_row, load_weight, row_of, times, unit_weight

// Some columns of a task. `initial` is the output's contents if they are one more term.
struct Lane {
    task: Task,
    number: u32,
    initial: Row,
    // Whether it writes the results, or else adds to the accumulator.
    finishes: bool,
}

// For four places in the list: the rows of values, and the rows of the input.
struct Entries {
    sources: vec4<u32>,
    rows: vec4<u32>,
}

struct Four {
    a: Row,
    b: Row,
    c: Row,
    d: Row,
}

// A row that changes no result.
fn neutral() -> Row {
    let worst = select(accrue_MINUS_INFINITY, accrue_PLUS_INFINITY, accrue_SMALLEST_WINS);
    return row_of(select(vec2(0u), accrue_encode_flags(worst, accrue_VALUE), EXTREME));
}

// Of several readings of the same task, each for other sources, the first counts its rows.
fn counted_rows(lane: Lane) -> u32 {
    return select(0u, lane.task.length, groups.first_source == 0u);
}

fn four_words(at: u32) -> vec4<u32> {
    return vec4(listing[at], listing[at + ENTRY_WORDS], listing[at + 2u * ENTRY_WORDS], listing[at + 3u * ENTRY_WORDS]);
}

// The list has room to read past its end.
fn entries_at(place: u32) -> Entries {
    var entries = Entries(place + vec4(0u, 1u, 2u, 3u), place + vec4(0u, 1u, 2u, 3u));
    if ENTRY_WORDS != 0u && (!SKIPS_SORTED || known_total(UNSORTED) != 0u) {
        let at = groups.entries + ENTRY_WORDS * place;
        entries.sources = four_words(at);
        if LISTS_ROWS && !LISTS_SOURCES {
            entries.rows = entries.sources;
        } else if LISTS_ROWS && WEIGHTED {
            entries.rows = four_words(at + 1u);
        }
    }
    return entries;
}

struct Fetched {
    values: Row,
    weight: vec2<u32>,
}

fn fetch(source: u32, row: u32, lane: u32, present: bool) -> Fetched {
    var fetched = Fetched(neutral(), unit_weight());
    let bound = select(source, source - groups.first_source, GATHERS);
    if present & (!GATHERS | (bound < groups.bound_sources)) {
        fetched = Fetched(load_row(bound, lane), load_weight(row));
    }
    return fetched;
}

// The first `left` of the entries' rows, times their weights, and neutral rows for the rest.
fn load_four(entries: Entries, lane: u32, left: u32) -> Four {
    if GATHERS && largest(entries.sources) >= groups.sources {
        let strays = (vec4(0u, 1u, 2u, 3u) < vec4(left)) & (entries.sources >= vec4(groups.sources));
        accrue_report(select(0u, accrue_STRAY_SOURCE, any(strays)));
    }
    let a = fetch(entries.sources.x, entries.rows.x, lane, true);
    let b = fetch(entries.sources.y, entries.rows.y, lane, left > 1u);
    let c = fetch(entries.sources.z, entries.rows.z, lane, left > 2u);
    let d = fetch(entries.sources.w, entries.rows.w, lane, left > 3u);
    return Four(times(a.values, a.weight), times(b.values, b.weight), times(c.values, c.weight), times(d.values, d.weight));
}
