// 64-bit integers as (low, high) pairs of words, since most GPUs have nothing wider than 32 bits.

const accrue_SIGN = 0x80000000u;

// The word that continues `word` upwards in two's complement.
fn accrue_extension(word: u32) -> u32 {
    return u32(i32(word) >> 31u);
}

fn accrue_widen(word: u32) -> vec2<u32> {
    return vec2(word, accrue_extension(word));
}

fn accrue_is_zero(a: vec2<u32>) -> bool {
    return (a.x | a.y) == 0u;
}

fn accrue_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

fn accrue_plus(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn accrue_negate(a: vec2<u32>) -> vec2<u32> {
    return vec2(0u - a.x, ~a.y + u32(a.x == 0u));
}

// The high word of (low, high) << count, for a count below 32. Two steps, as WGSL cannot shift by 32.
fn accrue_funnel(low: u32, high: u32, count: u32) -> u32 {
    return (high << count) | ((low >> 1u) >> (31u - count));
}

// For a count below 64.
fn accrue_shift_left(a: vec2<u32>, count: u32) -> vec2<u32> {
    let within = count & 31u;
    let low = a.x << within;
    return select(vec2(low, accrue_funnel(a.x, a.y, within)), vec2(0u, low), count >= 32u);
}

// For a count below 64.
fn accrue_shift_right(a: vec2<u32>, count: u32) -> vec2<u32> {
    let within = count & 31u;
    let high = a.y >> within;
    let low = (a.x >> within) | ((a.y << 1u) << (31u - within));
    return select(vec2(low, high), vec2(high, 0u), count >= 32u);
}

fn accrue_bit_length(a: vec2<u32>) -> u32 {
    return select(64u - countLeadingZeros(a.y), 32u - countLeadingZeros(a.x), a.y == 0u);
}

// a / 2^count to the nearest integer, ties to even, for a count of at least 1.
// `inexact` says that the true value lies a little above `a`.
fn accrue_shift_rounding(a: vec2<u32>, count: u32, inexact: bool) -> vec2<u32> {
    if count > 64u {
        return vec2(0u);
    }
    let halves = accrue_shift_right(a, count - 1u);
    let past_half = inexact || any(accrue_shift_left(halves, count - 1u) != a);
    let whole = accrue_shift_right(halves, 1u);
    return accrue_plus(whole, vec2(halves.x & (whole.x | u32(past_half)) & 1u, 0u));
}
