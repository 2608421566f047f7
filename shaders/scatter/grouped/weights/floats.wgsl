// Products of floats of at most 32 bits, in integers. All columns go at once if each product is zero, or
// is normal and made of normal numbers.

// imports: number/decode, number/product, scatter/pass
// needs: COLUMNS, Row, Words, accrue_VALUE, most_of, number_of, with_number

// The leading 32 bits of the products of significands, and something that is zero if no bit follows them.
struct Leading {
    bits: Words,
    rest: Words,
}

fn leading_products(significands: Words, factor: u32) -> Leading {
    if accrue_VALUE.bits == 16u {
        return Leading(significands * (factor << ((94u - 2u * accrue_VALUE.fraction) & 31u)), Words(0u));
    }
    // A byte of the factor at a time, so that each step fits a word.
    let lowest = significands * (factor & 255u);
    let middle = significands * ((factor >> 8u) & 255u) + (lowest >> Words(8u));
    return Leading(significands * (factor >> 16u) + (middle >> Words(8u)), significands * (factor << 16u));
}

fn times(values: Row, weight: vec2<u32>) -> Row {
    const FRACTION = accrue_VALUE.fraction;
    const HIDDEN = 1u << FRACTION;
    const SIGN = 1u << (accrue_VALUE.bits - 1u);
    let top = i32(accrue_top_field(accrue_VALUE));
    let weight_size = weight.x & (SIGN - 1u);
    let field = i32(weight_size >> FRACTION);
    // The exponent fields of the values whose products are normal.
    let gain = select(field - top / 2, 0, weight_size == 0u);
    let lowest = u32(max(1 - gain, 1));
    let count = u32(min(top - 1 - gain, top)) - lowest;

    let sizes = values & Words(SIGN - 1u);
    let outside = select(sizes - lowest * HIDDEN, Words(0u), sizes == Words(0u));
    if most_of(outside) >= count * HIDDEN || field == top || weight_size - 1u < HIDDEN - 1u {
        var products = values;
        // Unrolled, this would be most of the kernel.
        for (var item = 0u; item < COLUMNS * params.two / 2u; item++) {
            products = with_number(products, item, product(number_of(values, item), weight, accrue_VALUE));
        }
        return products;
    }
    let leading = leading_products((values & Words(HIDDEN - 1u)) | Words(HIDDEN), (weight.x & (HIDDEN - 1u)) | HIDDEN);
    let carries = leading.bits >> Words(31u);
    let dropped = carries + (30u - FRACTION);
    let breaks_tie = ((leading.bits >> dropped) & Words(1u)) | min(leading.rest, Words(1u));
    const HALF = 1u << (29u - FRACTION);
    let kept = (leading.bits + carries * HALF + (HALF - 1u) + breaks_tie) >> dropped;
    // The hidden bit, and a carry out of the rounding, add to the exponent field.
    let products = (sizes & Words(~(HIDDEN - 1u))) + carries * HIDDEN + u32(gain - 1) * HIDDEN + kept;
    let zeros = min(sizes, Words(weight_size)) == Words(0u);
    return select(products, Words(0u), zeros) | ((values ^ Words(weight.x)) & Words(SIGN));
}
