// A value that a record carries. Only single values can be 64 bits wide.

fn record_value(record: Record, column: u32) -> vec2<u32> {
    var words = record;
    return vec2(words[1u + column], select(0u, words[RECORD_WORDS - 1u], accrue_VALUE.bits == 64u));
}
