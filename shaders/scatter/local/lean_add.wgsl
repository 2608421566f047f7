// Adds four floats to limbs in workgroup memory. A usual one takes an atomic add for each word of its term, and no
// branch.

// imports: number/wide, scatter/local/guessed_window, scatter/local/sweeps, scatter/pass, scatter/quad
// needs: accrue_COUNTED, accrue_TERM_WORDS, accrue_VALUE, accrue_carry_up, accrue_local, window

// Four terms, with the places of their first words. Only those of `f64` have a middle word.
struct FourTerms {
    places: vec4<u32>,
    low: vec4<u32>,
    middle: vec4<u32>,
    top: vec4<u32>,
}

fn screen_unusual(quad: Quad, unusual: vec4<bool>, places: vec4<u32>) {
    var rest = Quad(unusual, places, quad.rows, quad.low, quad.high);
    while any(rest.live) {
        if rest.live.x {
            note_unusual(vec2(rest.low.x, rest.high.x), rest.cells.x);
        }
        rest.live.x = false;
        rest = turned(rest);
    }
}

fn terms_of(quad: Quad, homes: vec4<u32>) -> FourTerms {
    const FRACTION = accrue_VALUE.fraction & 31u;
    const HIDDEN_BIT = 1u << FRACTION;
    // These have their signs in the top bit.
    let raised = select(quad.low, quad.high, accrue_VALUE.bits == 64u) << vec4((64u - accrue_VALUE.bits) & 31u);
    var shifts = (raised * 2u - (first_field << field_shift())) >> vec4(field_shift());
    // A hidden bit in a register joins the mask in one instruction.
    var sizes = (upper_magnitudes(quad) & vec4(HIDDEN_BIT - 1u)) | vec4(params.two << (FRACTION - 1u));
    var lows = select(vec4(0u), quad.low, accrue_VALUE.bits == 64u);
    if largest(shifts) >= fields {
        let uppers = upper_magnitudes(quad);
        let unusual = shifts >= vec4(fields);
        screen_unusual(quad, quad.live & unusual & ((uppers | lows) != vec4(0u)), homes);
        let is_left_out = unusual & (uppers >= vec4(HIDDEN_BIT));
        sizes = select(min(sizes, uppers), vec4(0u), is_left_out);
        lows = select(lows, vec4(0u), is_left_out);
        shifts = select(shifts, vec4(0u), unusual);
    }
    let signs = vec4<u32>(vec4<i32>(raised) >> vec4(31u));
    let up = shifts & vec4(31u);
    // A top word has its sign in two bits or more.
    let down = min(32u - up, vec4(31u));
    let places = (shifts >> vec4(5u)) * window.stride + homes;
    if accrue_TERM_WORDS == 2u {
        let whole = sizes * (signs | vec4(1u));
        return FourTerms(places, whole << up, vec4(0u), vec4<u32>(vec4<i32>(whole) >> down));
    }
    let low = lows * (signs | vec4(1u));
    let high = (sizes ^ signs) - select(vec4(0u), signs, low == vec4(0u));
    let middle = (high << up) | ((low >> vec4(1u)) >> (31u - up));
    return FourTerms(places, low << up, middle, vec4<u32>(vec4<i32>(high) >> down));
}

// Lets the second term take in the first if they have one place, and then turns the four by one lane.
fn merged_and_turned(terms: FourTerms) -> FourTerms {
    var four = terms;
    if four.places.x == four.places.y {
        four.low.y += four.low.x;
        var carry = u32(four.low.y < four.low.x);
        if accrue_TERM_WORDS == 3u {
            let sum = four.middle.y + four.middle.x;
            four.middle.y = sum + carry;
            carry = u32((sum < four.middle.x) | (four.middle.y < sum));
        }
        four.top.y += four.top.x + carry;
        four.places.x = spare_place();
    }
    return FourTerms(four.places.yzwx, four.low.yzwx, four.middle.yzwx, four.top.yzwx);
}

fn add_words(places: vec4<u32>, words: vec4<u32>) -> vec4<u32> {
    return vec4(
        atomicAdd(&accrue_local[places.x], words.x),
        atomicAdd(&accrue_local[places.y], words.y),
        atomicAdd(&accrue_local[places.z], words.z),
        atomicAdd(&accrue_local[places.w], words.w),
    );
}

// As accrue_carry.
fn carries_of(before: vec4<u32>, addends: vec4<u32>) -> vec4<u32> {
    return vec4<u32>(vec4<i32>(before + addends) < vec4<i32>(before));
}

fn has_any_sign(words: vec4<u32>) -> bool {
    return (words.x | words.y | words.z | words.w) >= accrue_SIGN;
}

// Carries out of the limbs at `places` whose `overflows` have their sign bits set.
fn carry_overflows(overflows: vec4<u32>, places: vec4<u32>, tops: vec4<u32>) {
    var rest = array(overflows, places, tops);
    while has_any_sign(rest[0]) {
        let limb = rest[1].x / window.stride;
        let home = rest[1].x - limb * window.stride;
        if rest[0].x >= accrue_SIGN && home < home_of(sweep_slots) {
            accrue_carry_up(window, home, limb + 1u, rest[2].x);
        }
        rest = array(vec4(rest[0].yzw, 0u), rest[1].yzwx, rest[2].yzwx);
    }
}

fn add_terms(terms: FourTerms) {
    var places = terms.places;
    var carries = carries_of(add_words(places, terms.low), terms.low);
    places += window.stride;
    if accrue_TERM_WORDS == 3u {
        let addends = terms.middle + carries;
        carries = select(carries_of(add_words(places, addends), addends), carries, addends == vec4(0u));
        places += window.stride;
    }
    let before = add_words(places, terms.top + carries);
    let after = before + terms.top + carries;
    let overflows = (before ^ after) & (terms.top ^ after);
    if has_any_sign(overflows) {
        carry_overflows(overflows, places, terms.top);
    }
}

fn add_quad(quad: Quad, homes: vec4<u32>) {
    var terms = terms_of(quad, homes);
    // Lanes that add to one word take turns, so runs of equal indices are summed in registers first.
    if quad.live.y & (homes.y == homes.z) & ((homes.x == homes.y) | (homes.z == homes.w)) {
        terms = merged_and_turned(merged_and_turned(merged_and_turned(terms)));
    }
    add_terms(terms);
    if accrue_COUNTED {
        _ = add_words((window.limbs + window.flags) * window.stride + homes, vec4(1u));
    }
}
