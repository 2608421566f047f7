// Exact sums of a lane's columns in registers, for floats of at most 32 bits.
//
// A sum counts in units of the last place of the binade `base`. It is kept three times over: modulo
// 2^32, and as the sum of its terms each divided by 2^26, and by 2^52, and rounded down. For up to 63 terms
// those miss the truth by less than 2^32 units of the next finer one, which therefore makes up the
// difference. No add has to wait for a carry, and no integer is wider than 32 bits.

// imports: scatter/pass
// needs: Ints, Row, Words, accrue_VALUE

const DIGIT = 26u;

struct Sums {
    low: Words,
    middle: Ints,
    high: Ints,
}

fn magnitudes(bits: Row) -> Words {
    return bits & Words((1u << (accrue_VALUE.bits - 1u)) - 1u);
}

fn binades_of(sizes: Words) -> Words {
    return max(sizes >> Words(accrue_VALUE.fraction), Words(1u)) - 1u;
}

fn signed_as(bits: Row, sizes: Ints) -> Ints {
    return sizes * ((Ints(bits << Words(32u - accrue_VALUE.bits)) >> Words(31u)) | Ints(1));
}

fn mantissas_of(bits: Row) -> Ints {
    let sizes = magnitudes(bits);
    return signed_as(bits, Ints(sizes - binades_of(sizes) * (1u << accrue_VALUE.fraction)));
}

// Those of zeros and normal numbers, without their signs. A hidden bit in a register joins the mask in one instruction.
fn normal_mantissas(bits: Row) -> Ints {
    const FRACTION = accrue_VALUE.fraction;
    return min(Ints(magnitudes(bits)), Ints((bits & Words((1u << FRACTION) - 1u)) | Words(params.two << (FRACTION - 1u))));
}

// Adds values up to two DIGITs above `bases`, and leaves out those below.
fn plus_broad(sums: Sums, bits: Row, bases: Words) -> Sums {
    let shifts = binades_of(magnitudes(bits)) - bases;
    let mantissas = select(mantissas_of(bits), Ints(0), Ints(shifts) < Ints(0));
    let middle = (mantissas << ((max(shifts, Words(DIGIT)) - DIGIT) & Words(31u))) >> (DIGIT - min(shifts, Words(DIGIT)));
    return Sums(
        sums.low + select(Words(mantissas) << (shifts & Words(31u)), Words(0u), shifts > Words(31u)),
        sums.middle + middle,
        sums.high + (mantissas >> min(2u * DIGIT - shifts, Words(31u))),
    );
}

// The same sums with all three parts exact, which makes room for 32 more terms and one besides.
fn tightened(sums: Sums, broad: bool) -> Sums {
    let middle = sums.middle + Ints((sums.low - (Words(sums.middle) << Words(DIGIT))) >> Words(DIGIT));
    let rest = Ints(Words(middle) - (Words(sums.high) << Words(DIGIT)));
    return Sums(sums.low, middle, sums.high + select(rest >> Words(DIGIT), Ints(Words(rest) >> Words(DIGIT)), broad));
}

// Sums as 96 bits of two's complement each.
struct Wholes {
    low: Words,
    middle: Words,
    high: Words,
}

fn wholes_of(tight: Sums) -> Wholes {
    let middle = (Words(tight.middle) & Words((1u << DIGIT) - 1u)) >> Words(32u - DIGIT);
    let high = tight.high >> Words(64u - 2u * DIGIT);
    return Wholes(tight.low, middle | (Words(tight.high) << Words(2u * DIGIT - 32u)), Words(high));
}
