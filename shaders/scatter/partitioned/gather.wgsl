// Sums one piece of a partition in workgroup memory. With POOLED, a workgroup that has a whole
// partition writes the results itself, and the accumulator has room only for the partitions that
// were cut into pieces. Wide rows are cut into blocks of COLUMNS along the grid's y.

@group(0) @binding(9) var<storage, read> records: array<Record>;

var<private> window: accrue_Window;
var<private> first_slot: u32;
var<private> first_column: u32;

fn accrue_read(at: u32) -> vec2<u32> {
    return accrue_widen(atomicLoad(&accrue_local[at]));
}

fn deposit(slot: u32, term: accrue_Term) {
    accrue_store_local(window, slot, term);
}

fn add_element(bin: u32, column: u32, bits: vec2<u32>, row: u32) {
    let slot = (bin & ((1u << params.part_bits) - 1u)) * COLUMNS + column - first_slot;
    if slot < window.stride {
        let cell = bin * WIDTH + first_column + column;
        offer(slot, accrue_term(accrue_Value(bits, cell, params.first_row + row), window.unit));
    }
}

fn add_carried_values(begin: u32, end: u32, thread: u32) {
    for (var first = begin + thread; first < end; first += BATCH * THREADS) {
        var batch: array<Record, BATCH>;
        for (var item = 0u; item < BATCH; item++) {
            batch[item] = records[min(first + item * THREADS, end - 1u)];
        }
        for (var item = 0u; item < BATCH; item++) {
            if first + item * THREADS < end {
                for (var column = 0u; column < COLUMNS; column++) {
                    add_element(batch[item][0], column, record_value(batch[item], column), 0u);
                }
            }
        }
    }
}

// An invocation keeps one column, so neighbouring lanes read neighbouring values.
fn add_referenced_rows(begin: u32, end: u32, thread: u32) {
    let column = thread % COLUMNS;
    let rows_abreast = THREADS / COLUMNS;
    if thread >= rows_abreast * COLUMNS || first_column + column >= WIDTH {
        return;
    }
    for (var first = begin + thread / COLUMNS; first < end; first += BATCH * rows_abreast) {
        var batch: array<Record, BATCH>;
        var values: array<vec2<u32>, BATCH>;
        for (var item = 0u; item < BATCH; item++) {
            batch[item] = records[min(first + item * rows_abreast, end - 1u)];
            values[item] = load_value(batch[item][1] * WIDTH + first_column + column);
        }
        for (var item = 0u; item < BATCH; item++) {
            if first + item * rows_abreast < end {
                add_element(batch[item][0], column, values[item], batch[item][1]);
            }
        }
    }
}

fn empty_slots(part: u32, slots: u32, finishes: bool, thread: u32) {
    let first_bin = part << params.part_bits;
    var first_stored_bin = first_bin;
    if POOLED && !finishes {
        first_stored_bin = tables[pool_slot_of(part)] << params.part_bits;
    }
    for (var slot = thread; slot < slots; slot += THREADS) {
        let bin = (first_slot + slot) / COLUMNS;
        let column = first_column + (first_slot + slot) % COLUMNS;
        if column < WIDTH {
            if finishes {
                finish_cell(window, slot, (first_bin + bin) * WIDTH + column);
            } else {
                accrue_flush_slot(window, slot, (first_stored_bin + bin) * WIDTH + column);
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    // Extra pieces come first: they are the longest jobs.
    let group = group_number(id, grid);
    if facts.runs_are_long != 0u || group >= facts.extra_pieces + params.parts {
        return;
    }
    var part = group - facts.extra_pieces;
    var piece = 0u;
    if group < facts.extra_pieces {
        part = tables[extra_piece(group)];
        piece = tables[extra_piece(group) + 1u];
    }
    let rows = tables[count_of(part)];
    let pieces = pieces_for(rows);
    let finishes = POOLED && pieces == 1u;
    if rows == 0u && !finishes {
        return;
    }
    let piece_rows = (rows + pieces - 1u) / pieces;
    let begin = tables[start_of(part)] + piece * piece_rows;
    let end = min(begin + piece_rows, tables[start_of(part)] + rows);

    let shape = local_window(piece_rows);
    window = shape;
    first_column = id.y * COLUMNS;
    let slots = min(1u << params.part_bits, params.slab_bins - (part << params.part_bits)) * COLUMNS;
    for (var first = 0u; first < slots; first += shape.stride) {
        first_slot = first;
        accrue_clear_local(accrue_LOCAL_WORDS, thread, THREADS);
        workgroupBarrier();
        if BY_REFERENCE {
            add_referenced_rows(begin, end, thread);
        } else {
            add_carried_values(begin, end, thread);
        }
        release();
        workgroupBarrier();
        empty_slots(part, min(shape.stride, slots - first), finishes, thread);
        workgroupBarrier();
    }
    report_faults();
}
