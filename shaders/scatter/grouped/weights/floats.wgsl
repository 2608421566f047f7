// Products of floats of at most 32 bits, in integers. All columns go at once if each product is zero, or
// is normal and made of normal numbers.

// imports: number/decode, number/product, scatter/pass
// needs: COLUMNS, Row, Words, accrue_VALUE, item_of, least_of, most_of, number_of, wide_product, with_number

// Products of significands, in units of 2^-29, and something that is zero if no bit follows them.
struct Leading {
    bits: Words,
    rest: Words,
}

// In units of 2^-`point`. A hidden bit in a register joins the mask in one instruction.
fn significands_of(bits: Words, point: u32) -> Words {
    let hidden = params.two << (point - 1u);
    return ((bits << Words(point - accrue_VALUE.fraction)) & Words((1u << point) - 1u)) | Words(hidden);
}

fn leading_products(values: Row, weight: u32) -> Leading {
    const FRACTION = accrue_VALUE.fraction;
    if accrue_VALUE.bits == 16u {
        return Leading(significands_of(values, FRACTION) * significands_of(Words(weight), 29u - FRACTION), Words(0u));
    }
    let significands = significands_of(values, 30u);
    let factor = item_of(significands_of(Words(weight), 31u), 0u);
    var leading = Leading();
    for (var item = 0u; item < COLUMNS; item++) {
        let whole = wide_product(item_of(significands, item), factor);
        leading = Leading(with_number(leading.bits, item, whole.yx), with_number(leading.rest, item, whole));
    }
    return leading;
}

fn times(values: Row, weight: vec2<u32>) -> Row {
    const FRACTION = accrue_VALUE.fraction;
    const HIDDEN = 1u << FRACTION;
    const SIGN = 1u << (accrue_VALUE.bits - 1u);
    let top = i32(accrue_top_field(accrue_VALUE));
    let weight_size = weight.x & (SIGN - 1u);
    let field = i32(weight_size >> FRACTION);
    // Values with exponent fields from `lowest` to before `end` have normal products.
    let gain = select(field - top / 2, 0, weight_size == 0u);
    let lowest = u32(max(1 - gain, 1));
    let end = u32(min(top - 1 - gain, top));

    let sizes = values & Words(SIGN - 1u);
    let outside = (least_of(sizes - 1u) < lowest * HIDDEN - 1u) | (most_of(sizes) >= end * HIDDEN);
    if outside | (field == top) | (weight_size - 1u < HIDDEN - 1u) {
        var products = values;
        // Unrolled, this would be most of the kernel.
        for (var item = 0u; item < COLUMNS * params.two / 2u; item++) {
            products = with_number(products, item, product(number_of(values, item), weight, accrue_VALUE));
        }
        return products;
    }
    let leading = leading_products(values, weight.x);
    // 30 bits of fraction, under a bit that is set from 2 up. That bit, and a carry out of the rounding, add to the exponent.
    let normal = min(2u * leading.bits - (1u << 30u), leading.bits);
    const DROPPED = 30u - FRACTION;
    let breaks_tie = ((normal >> Words(DROPPED)) | min(leading.rest, Words(1u))) & Words(1u);
    let kept = (normal + ((1u << (DROPPED - 1u)) - 1u) + breaks_tie) >> Words(DROPPED);
    let products = (sizes & Words(~(HIDDEN - 1u))) + u32(gain) * HIDDEN + kept;
    let zeros = min(sizes, Words(weight_size)) == Words(0u);
    return select(products, Words(0u), zeros) | ((values ^ Words(weight.x)) & Words(SIGN));
}
