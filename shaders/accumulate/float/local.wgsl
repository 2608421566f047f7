// No back end has float atomics in workgroup memory, so both float methods swap there.

fn accrue_store_local(window: accrue_Window, slot: u32, term: accrue_Term) {
    var seen = atomicLoad(&accrue_local[slot]);
    loop {
        let attempt = atomicCompareExchangeWeak(&accrue_local[slot], seen, bitcast<u32>(bitcast<f32>(seen) + term));
        if attempt.exchanged {
            return;
        }
        seen = attempt.old_value;
    }
}

fn accrue_local_term(window: accrue_Window, plane: u32, word: u32, unit: i32) -> accrue_Term {
    return bitcast<f32>(word);
}
