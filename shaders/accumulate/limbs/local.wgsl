// Limbs in workgroup memory. The window is wide enough for all that one workgroup adds, so only a
// wrapping sum ever carries out of it.

fn accrue_add_local_word(at: u32, end: u32, word: u32, carry: u32) -> u32 {
    let addend = word + carry;
    if addend == 0u || (accrue_WRAPPING && at >= end) {
        return carry;
    }
    return accrue_carry(atomicAdd(&accrue_local[at], addend), addend);
}

fn accrue_store_local(window: accrue_Window, slot: u32, term: accrue_Term) {
    let end = window.limbs * window.stride;
    var at = term.plane * window.stride + slot;
    var carry = accrue_add_local_word(at, end, term.words.x, 0u);
    at += window.stride;
    carry = accrue_add_local_word(at, end, term.words.y, carry);
    if accrue_TERM_WORDS == 3u {
        at += window.stride;
        carry = accrue_add_local_word(at, end, term.words.z, carry);
    }
    let extension = accrue_extension(accrue_top_word(term.words));
    // One test for both rare cases keeps the common path short.
    if ((extension + carry) | term.flags) != 0u {
        for (at += window.stride; extension + carry != 0u && at < end; at += window.stride) {
            carry = accrue_add_local_word(at, end, extension, carry);
        }
        if accrue_FLAGGED && term.flags != 0u {
            atomicOr(&accrue_local[end + slot], term.flags);
        }
    }
    if accrue_COUNTED {
        atomicAdd(&accrue_local[end + window.flags * window.stride + slot], term.count);
    }
}

// One word of a slot as a term for a memory whose lowest bit is worth 2^unit.
fn accrue_local_term(window: accrue_Window, plane: u32, word: u32, unit: i32) -> accrue_Term {
    if plane < window.limbs {
        let bit = u32(window.unit - unit) + 32u * plane;
        return accrue_Term(accrue_spread_word(word, bit & 31u), bit >> 5u, 0u, 0u);
    }
    let is_count = plane == window.limbs + window.flags;
    return accrue_Term(vec3(0u), 0u, select(word, 0u, is_count), select(0u, word, is_count));
}
