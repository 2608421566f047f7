// The sums of the first try, in 32-bit integers.

// imports: scatter/grouped/reduce/registers
// needs: NARROW_FLOOR, NARROW_REACH, Row, Words, accrue_VALUE

alias NarrowSums = Sums;

fn narrow_reach(terms: u32) -> u32 {
    return NARROW_REACH;
}

// Adds zeros, and values from `base` to its reach above it. Any others give nonsense. It leaves `high` alone.
fn plus_narrow(sums: Sums, bits: Row, base: u32) -> Sums {
    var mantissas = mantissas_of(bits);
    var shifts = binades_of(magnitudes(bits)) - base;
    if NARROW_FLOOR != 0u {
        mantissas = signed_as(bits, normal_mantissas(bits));
        shifts = (magnitudes(bits) >> Words(accrue_VALUE.fraction)) - (base + 1u);
    }
    var low = Words(mantissas) << (shifts & Words(31u));
    var down = (NARROW_REACH - shifts) & Words(31u);
    if NARROW_REACH > 31u {
        low = select(low, Words(0u), shifts > Words(31u));
        down = min(NARROW_REACH - shifts, Words(31u));
    }
    return Sums(sums.low + low, sums.middle + ((mantissas * (1 << (NARROW_REACH - DIGIT))) >> down), sums.high);
}

fn ready_for_stretch(sums: Sums) -> Sums {
    return tightened(sums, false);
}

fn narrow_wholes(sums: Sums) -> Wholes {
    return wholes_of(tightened(sums, false));
}
