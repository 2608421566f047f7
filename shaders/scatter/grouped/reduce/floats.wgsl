// Exact sums and means of floats of at most 32 bits, in up to three tries.
//
//   narrow  One window for all columns, guessed from the first rows. Whether it held all values shows only
//           afterwards, which keeps branches out of the loop. It lies so far above the subnormal numbers that neither
//           a value nor a result is one, unless NARROW_FLOOR is zero and it covers the whole range.
//   broad   Twice as wide, under each column's largest value. Values below it are left out, and the result
//           stands if they cannot change its rounding.
//   slow    The whole range, for the columns that are left.

// imports: number/decode, scatter/grouped/columns, scatter/grouped/lane, scatter/grouped/reduce/registers
// imports: scatter/grouped/reduce/rounding, scatter/grouped/reduce/whole_range
// needs: COLUMNS, Ints, NARROW_FLOOR, NarrowSums, Row, SLACK, WIDTH, Words, accrue_COUNTED, accrue_ONTO, accrue_Term
// needs: accrue_VALUE, accrue_store, accrue_store_digits, item_of, least_of, most_of, narrow_reach, narrow_wholes
// needs: plus_narrow, ready_for_stretch, stored_at, with_number

// The rows after which the sums are tightened.
const STRETCH = 32u;

struct Attempt {
    sums: NarrowSums,
    base: u32,
    // Each column's largest magnitude, and the smallest of all but zero less one, as bits.
    largest: Words,
    below_smallest: u32,
}

fn widened(tried: Attempt, a: Row, b: Row) -> Attempt {
    let below = least_of(min(magnitudes(a) - 1u, magnitudes(b) - 1u));
    let most = max(tried.largest, max(magnitudes(a), magnitudes(b)));
    return Attempt(tried.sums, tried.base, most, min(tried.below_smallest, below));
}

fn binade_of(size: u32) -> u32 {
    return most_of(binades_of(Words(size)));
}

fn sum_narrow(lane: Lane) -> Attempt {
    let reach = narrow_reach(terms_of(lane));
    var tried = widened(Attempt(NarrowSums(), NARROW_FLOOR, Words(0u), NOWHERE), lane.initial, Row());
    var next = entries_at(lane.task.start);
    var settled = false;
    for (var first = 0u; first < lane.task.length; first += 4u) {
        let left = lane.task.length - first;
        let entries = next;
        next = entries_at(lane.task.start + first + 4u);
        let four = load_four(entries, lane.number, left);
        tried = widened(widened(tried, four.a, four.b), four.c, four.d);
        if !settled && NARROW_FLOOR != 0u {
            let most = most_of(tried.largest);
            tried.base = max(binade_of(most) + select(0u, SLACK, left > 4u), NARROW_FLOOR + reach) - reach;
            settled = most != 0u;
        }
        tried.sums = plus_narrow(plus_narrow(tried.sums, four.a, tried.base), four.b, tried.base);
        if left > 2u {
            tried.sums = plus_narrow(plus_narrow(tried.sums, four.c, tried.base), four.d, tried.base);
        }
        if first % STRETCH == STRETCH - 4u {
            tried.sums = ready_for_stretch(tried.sums);
        }
    }
    if accrue_ONTO {
        tried.sums = plus_narrow(tried.sums, lane.initial, tried.base);
    }
    return tried;
}

fn holds_all(tried: Attempt, terms: u32) -> bool {
    let most = most_of(tried.largest);
    let inside = binade_of(tried.below_smallest + 1u) >= tried.base && binade_of(most) <= tried.base + narrow_reach(terms);
    return most < accrue_upper_infinity(accrue_VALUE) && (inside || most == 0u);
}

fn sum_broad(lane: Lane, bases: Words) -> Sums {
    var sums = Sums();
    if accrue_ONTO {
        sums = plus_broad(sums, lane.initial, bases);
    }
    var next = entries_at(lane.task.start);
    for (var first = 0u; first < lane.task.length; first += 4u) {
        let entries = next;
        next = entries_at(lane.task.start + first + 4u);
        let four = load_four(entries, lane.number, lane.task.length - first);
        sums = plus_broad(plus_broad(sums, four.a, bases), four.b, bases);
        sums = plus_broad(plus_broad(sums, four.c, bases), four.d, bases);
        if first % STRETCH == STRETCH - 4u {
            sums = tightened(sums, true);
        }
    }
    return tightened(sums, true);
}

// The sums plus `steps` times 2^32.
fn moved(wholes: Wholes, steps: Ints) -> Wholes {
    let middle = wholes.middle + Words(steps);
    return Wholes(wholes.low, middle, wholes.high + Words(steps >> Words(31u)) + Words(middle < wholes.middle));
}

// Adds all columns but the `unsure` ones to the accumulator.
fn flush(lane: Lane, wholes: Wholes, bases: Words, unsure: Words) {
    let items = vec4(0u, 1u, 2u, 3u);
    let columns = column_of(lane.number, 0u) + items * (column_of(lane.number, 1u) - column_of(lane.number, 0u));
    let cells = stored_at(lane.task, lane.number, 0u) + items * (stored_at(lane.task, lane.number, 1u) - stored_at(lane.task, lane.number, 0u));
    let wanted = (items < vec4(COLUMNS)) & (columns < vec4(WIDTH)) & (vec4(unsure) == vec4(0u));
    // Each digit is signed, so the next makes up for one that reads as negative.
    let middle = wholes.middle + (wholes.low >> Words(31u));
    var digits = Wholes(wholes.low, middle, wholes.high + ((wholes.middle | middle) >> Words(31u)));
    for (var bit = 0u; bit < 96u; bit += 32u) {
        accrue_store_digits(cells, vec4(bases) + bit, select(vec4(0u), vec4(digits.low), wanted));
        digits = Wholes(digits.middle, digits.high, Words(0u));
    }
    for (var item = 0u; accrue_COUNTED && item < COLUMNS; item++) {
        if wanted[item] {
            accrue_store(cells[item], accrue_Term(vec3(0u), 0u, 0u, counted_rows(lane)));
        }
    }
}

fn reduce(lane: Lane) -> Row {
    let terms = terms_of(lane);
    let adds_zeros = accrue_ONTO && !accrue_COUNTED && most_of(lane.initial) == 0u;
    if lane.finishes && terms == 1u + u32(adds_zeros) {
        return alone(load_four(entries_at(lane.task.start), lane.number, 1u).a);
    }
    let tried = sum_narrow(lane);
    var bases = Words(tried.base);
    var wholes = narrow_wholes(tried.sums);
    var results = Row();
    var unsure = Words(0u);
    if holds_all(tried, terms) {
        if lane.finishes {
            return rounded(wholes, bases, terms, false);
        }
    } else {
        // `high` has 7 bits for the number of terms, and takes any more from the window.
        let reach = 2u * DIGIT - (max(32u - countLeadingZeros(terms), 7u) - 7u);
        bases = max(binades_of(tried.largest), Words(reach)) - reach;
        wholes = wholes_of(sum_broad(lane, bases));
        unsure = Words(bases > Words(binade_of(tried.below_smallest + 1u)));
        if lane.finishes {
            // Each value that was left out is below 2^24.
            let steps = Ints(unsure * (terms / 256u + 1u));
            results = rounded(moved(wholes, steps), bases, terms, true);
            if most_of(unsure) != 0u {
                unsure = Words(results != rounded(moved(wholes, -steps), bases, terms, true));
            }
        }
        unsure |= Words(tried.largest >= Words(accrue_upper_infinity(accrue_VALUE)));
    }
    if !lane.finishes {
        flush(lane, wholes, bases, unsure);
    }
    if most_of(unsure) != 0u {
        for (var item = 0u; item < COLUMNS && column_of(lane.number, item) < WIDTH; item++) {
            if item_of(unsure, item) != 0u {
                results = with_number(results, item, sum_slowly(lane, item));
            }
        }
    }
    return results;
}
