// Keeps the low 32 bits of the busiest band in workgroup memory, for the SLOTS cells of the busiest lines. Only carries
// go on to the plane, and values that are too large for the word or lie in another band.

// imports: scatter/banded/ring
// needs: BAND, PAGES, REACH, SLOTS, THREADS, add_to_band, trial

var<workgroup> cache: array<atomic<i32>, SLOTS>;
var<workgroup> pages: array<atomic<u32>, PAGES>;

// A barrier must follow.
fn clear_cache(thread: u32) {
    for (var slot = thread; slot < SLOTS; slot += THREADS) {
        atomicStore(&cache[slot], 0);
    }
    for (var page = thread; page < PAGES; page += THREADS) {
        atomicStore(&pages[page], trial.pages[page / 4u][page % 4u]);
    }
}

fn slot_of(cell: u32) -> u32 {
    return cached_slot(atomicLoad(&pages[cell / PAGE_CELLS]), cell);
}

// What of `term` must still be added to the plane.
fn left_by_cache(cell: u32, binade: u32, term: i64) -> i64 {
    let slot = slot_of(cell);
    if (slot >= SLOTS) | (binade - trial.base >= REACH) {
        return term;
    }
    let sum = i64(atomicAdd(&cache[slot], i32(term))) + term;
    return sum - i64(i32(sum));
}

fn flush_cache(thread: u32) {
    for (var cell = thread; cell < PAGES * PAGE_CELLS; cell += THREADS) {
        let slot = slot_of(cell);
        if slot < SLOTS {
            add_to_band(height_of(trial.base, trial.base) / BAND, cell, i64(atomicLoad(&cache[slot])));
        }
    }
}
