// Ordinary f32 adds, one word a cell.

alias accrue_Term = f32;

fn accrue_ordinary_limit() -> u32 {
    return 0xffffffffu;
}

fn accrue_term(value: accrue_Value, unit: i32) -> accrue_Term {
    return bitcast<f32>(value.bits.x);
}

fn accrue_merge(term: ptr<function, accrue_Term>, other: accrue_Term) -> bool {
    *term += other;
    return true;
}
