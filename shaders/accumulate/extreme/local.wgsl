// One round of min or max in workgroup memory.

fn accrue_store_local(window: accrue_Window, slot: u32, term: accrue_Term) {
    atomicMax(&accrue_local[slot], term);
}

fn accrue_local_term(window: accrue_Window, plane: u32, word: u32, unit: i32) -> accrue_Term {
    return word;
}
