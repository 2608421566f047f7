// Keeps the low 32 bits of the busiest band in workgroup memory, for SLOTS neighbouring cells. Only carries
// go on to the plane, and values that are too large for the word or lie in another band.

// imports: scatter/banded/ring
// needs: BAND, REACH, SLOTS, THREADS, add_to_band, trial

var<workgroup> cache: array<atomic<i32>, SLOTS>;

// A barrier must follow.
fn clear_cache(thread: u32) {
    for (var slot = thread; slot < SLOTS; slot += THREADS) {
        atomicStore(&cache[slot], 0);
    }
}

// What of `term` must still be added to the plane.
fn left_by_cache(cell: u32, binade: u32, term: i64) -> i64 {
    let slot = cell - trial.first_cached;
    if (slot >= SLOTS) | (binade - trial.base >= REACH) {
        return term;
    }
    let sum = i64(atomicAdd(&cache[slot], i32(term))) + term;
    return sum - i64(i32(sum));
}

fn flush_cache(thread: u32) {
    for (var slot = thread; slot < SLOTS; slot += THREADS) {
        add_to_band(height_of(trial.base, trial.base) / BAND, trial.first_cached + slot, i64(atomicLoad(&cache[slot])));
    }
}
