// No back end has float atomics in workgroup memory, so both float methods swap there.

fn accrue_start_local(window: accrue_Window, slot: u32, live: bool, term: accrue_Term) -> u32 {
    var seen = 0u;
    if live {
        seen = atomicLoad(&accrue_local[slot]);
    }
    return seen;
}

// One attempt. Returns what the slot held, and whether the add is still to do.
fn accrue_continue_local(window: accrue_Window, slot: u32, live: bool, term: accrue_Term, seen: u32) -> vec2<u32> {
    if !live {
        return vec2(0u);
    }
    let attempt = atomicCompareExchangeWeak(&accrue_local[slot], seen, bitcast<u32>(bitcast<f32>(seen) + term));
    return vec2(attempt.old_value, u32(!attempt.exchanged));
}

fn accrue_finish_local(window: accrue_Window, slot: u32, live: bool, term: accrue_Term, last: vec2<u32>) {
    var attempt = last;
    while attempt.y != 0u {
        attempt = accrue_continue_local(window, slot, true, term, attempt.x);
    }
}

fn accrue_local_term(window: accrue_Window, plane: u32, word: u32, unit: i32) -> accrue_Term {
    return bitcast<f32>(word);
}
