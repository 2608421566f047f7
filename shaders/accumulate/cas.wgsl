// The `cas` method: a float add by compare-and-swap.

alias accrue_Word = u32;

fn accrue_word_bits(word: accrue_Word) -> vec2<u32> {
    return vec2(word, 0u);
}

fn accrue_store(cell: u32, term: accrue_Term) {
    var seen = atomicLoad(&accrue_buffer.words[cell]);
    loop {
        // Comparing bits, not floats, lets NaN through. The exchange may fail for no reason on Metal.
        let attempt = atomicCompareExchangeWeak(&accrue_buffer.words[cell], seen, bitcast<u32>(bitcast<f32>(seen) + term));
        if attempt.exchanged {
            return;
        }
        seen = attempt.old_value;
    }
}
