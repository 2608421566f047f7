// Turns a sweep's slots into results, or adds them to the accumulator. It goes through the kernel's cells in the order
// of the output: `slot_at` and `cell_at` tell what lies at each position.

// imports: accumulate/window, number/wide, scatter/local/short_sum, scatter/local/sweeps, scatter/pass
// needs: SPARSE, THREADS, accrue_local, cell_at, finish_cell, flush_slot, slot_at, store_result, window

fn accrue_read(at: u32) -> vec2<u32> {
    return accrue_widen(atomicLoad(&accrue_local[at]));
}

fn is_in_sweep(position: u32) -> bool {
    return slot_at(position) - first_slot < sweep_slots && cell_at(position) != NOWHERE;
}

fn home_at(position: u32) -> u32 {
    return home_of(slot_at(position) - first_slot);
}

fn finish_at(position: u32) {
    if !finish_short_sum(home_at(position), cell_at(position)) {
        finish_cell(window, home_at(position), cell_at(position));
    }
}

fn is_empty(home: u32) -> bool {
    var words = 0u;
    for (var plane = 0u; plane < accrue_planes(window); plane++) {
        words |= atomicLoad(&accrue_local[plane * window.stride + home]);
    }
    return words == 0u;
}

// For slots that are mostly empty, and then give zero. Neighbouring lanes round together, even if only one has
// anything to round. So each first notes which of its slots are in use, and then they all take their first such
// slot, and their second.
fn finish_sparsely(thread: u32) {
    for (var first = thread; first < all_slots; first += 32u * THREADS) {
        var in_use = 0u;
        for (var turn = 0u; turn < 32u && first + turn * THREADS < all_slots; turn++) {
            let position = first + turn * THREADS;
            if !is_in_sweep(position) {
                continue;
            }
            if is_empty(home_at(position)) {
                store_result(params.result_skip + cell_at(position), vec2(0u));
            } else {
                in_use |= 1u << turn;
            }
        }
        for (; in_use != 0u; in_use &= in_use - 1u) {
            finish_at(first + firstTrailingBit(in_use) * THREADS);
        }
    }
}

fn finish_slots(thread: u32) {
    if SPARSE {
        finish_sparsely(thread);
        return;
    }
    for (var position = thread; position < all_slots; position += THREADS) {
        if is_in_sweep(position) {
            finish_at(position);
        }
    }
}

// A cell lies `displacement` further on in the accumulator than in the result.
fn flush_slots(displacement: u32, thread: u32) {
    for (var position = thread; position < all_slots; position += THREADS) {
        if is_in_sweep(position) {
            flush_slot(home_at(position), cell_at(position) + displacement);
        }
    }
}
