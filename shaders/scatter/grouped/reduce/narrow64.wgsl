// The functions of narrow32.wgsl, for a device with 64-bit integers. One multiply-add shifts a mantissa, gives it its
// sign and adds it.

// imports: number/wide, scatter/grouped/reduce/registers, scatter/pass
// needs: Ints, NarrowSums, Row, Words, accrue_VALUE

// A signed factor shifts by at most this. Short mantissas have room to take half of the shift themselves.
const FACTOR_REACH = 30u;
const IS_SHORT = accrue_VALUE.bits == 16u;

fn narrow_reach(terms: u32) -> u32 {
    return min(select(FACTOR_REACH, 45u, IS_SHORT), 30u - accrue_VALUE.fraction + countLeadingZeros(terms));
}

fn plus_narrow(sums: NarrowSums, bits: Row, base: u32) -> NarrowSums {
    // `downs` is FACTOR_REACH less the factor's share of the shift. It is worked out at the top of a word, where it needs
    // no mask, and `params.two` keeps that to one multiply-add.
    const PLACE = 27u - u32(IS_SHORT);
    let negated = bits * (params.two * (accrue_SIGN - (1u << (PLACE - 1u - accrue_VALUE.fraction))));
    let downs = (negated + ((FACTOR_REACH << 27u) + ((base + 2u) << PLACE) - 1u)) >> Words(27u);
    var mantissas = normal_mantissas(bits);
    if IS_SHORT {
        mantissas <<= (bits * (params.two << (PLACE - 1u - accrue_VALUE.fraction)) - ((base + 1u) << PLACE)) >> Words(27u);
    }
    let signs = (bits << Words(32u - accrue_VALUE.bits)) & Words(accrue_SIGN);
    return sums + NarrowSums(mantissas) * NarrowSums(Ints(signs | Words(params.two << (FACTOR_REACH - 1u))) >> downs);
}

fn ready_for_stretch(sums: NarrowSums) -> NarrowSums {
    return sums;
}

fn narrow_wholes(sums: NarrowSums) -> Wholes {
    let middle = Ints(sums >> Words(32u));
    return Wholes(Words(sums), Words(middle), Words(middle >> Words(31u)));
}
