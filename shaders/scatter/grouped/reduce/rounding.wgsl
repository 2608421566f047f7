// Rounds the sums of a lane's columns all at once, with no branch.

// imports: number/decode, number/encode, scatter/grouped/reduce/registers
// needs: Ints, NARROW_FLOOR, Row, Words, accrue_COUNTED, accrue_VALUE

// The sums, or for a mean the sums over `count`, as bits of the values' own type. Unless they are `broad`
// they fit 64 bits.
fn rounded(wholes: Wholes, bases: Words, count: u32, broad: bool) -> Row {
    let zero = Words(0u);
    let negative = select(wholes.middle, wholes.high, broad) >> Words(31u);
    let flip = zero - negative;
    let low = (wholes.low ^ flip) + negative;
    let carry = select(zero, negative, low == zero);
    let middle = (wholes.middle ^ flip) + carry;
    let high = select(zero, (wholes.high ^ flip) + select(zero, carry, middle == zero), broad);

    // The leading 32 bits, the place of the first of them, the next 32, and any after those.
    let in_high = high != zero;
    let in_low = (high | middle) == zero;
    let first = select(select(middle, low, in_low), high, in_high);
    let second = select(select(low, zero, in_low), middle, in_high);
    let third = select(zero, low, in_high);
    let spare = countLeadingZeros(first) & Words(31u);
    var leading = (first << spare) | ((second >> Words(1u)) >> (31u - spare));
    var place = Ints(bases + select(select(Words(63u), Words(31u), in_low), Words(95u), in_high) - spare);
    var rest = (second << spare) | third;
    if accrue_COUNTED {
        // The count is below 2^16, so a second step of long division fills the word again.
        let following = (second << spare) | ((third >> Words(1u)) >> (31u - spare));
        let quotient = leading / count;
        let lost = countLeadingZeros(quotient) & Words(31u);
        let remainder = ((leading - quotient * count) << lost) | ((following >> Words(1u)) >> (31u - lost));
        let further = remainder / count;
        leading = (quotient << lost) | further;
        rest = (remainder - further * count) | (following << lost) | (third << spare);
        place -= Ints(lost);
    }
    leading |= min(rest, Words(1u));

    let binades = place - i32(accrue_VALUE.fraction);
    let too_low = select(Ints(0), max(-binades, Ints(0)), broad || NARROW_FLOOR == 0u);
    let dropped = (31u - accrue_VALUE.fraction) + Words(too_low);
    let halves = select(leading >> ((dropped - 1u) & Words(31u)), zero, dropped > Words(32u));
    let past_half = Words((halves << ((dropped - 1u) & Words(31u))) != leading);
    let kept = (halves >> Words(1u)) + (halves & ((halves >> Words(1u)) | past_half) & Words(1u));
    // The hidden bit, and a carry out of the rounding, add to the exponent field.
    let fields = Words(min(binades + too_low, Ints(i32(accrue_top_field(accrue_VALUE)))));
    let sizes = min((fields << Words(accrue_VALUE.fraction)) + kept, Words(accrue_upper_infinity(accrue_VALUE)));
    return select(sizes | (negative << Words(accrue_VALUE.bits - 1u)), zero, first == zero);
}

// The sums of one term each, which have no sign on zero and only one NaN.
fn alone(bits: Row) -> Row {
    let sizes = magnitudes(bits);
    let nan = Words(accrue_encode_flags(accrue_NAN, accrue_VALUE).x);
    return select(select(bits, sizes, sizes == Words(0u)), nan, sizes > Words(accrue_upper_infinity(accrue_VALUE)));
}
