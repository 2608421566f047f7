// Turns the accumulator into results. With CONSUMES it also zeroes the words it finds in use, so
// that scratch memory is clean for the next call and planes that stayed empty are never written.

// imports: accumulate/window, number/wide, scatter/pass
// needs: CONSUMES, WIDTH, WRITES_POSITIONS, accrue_FLAGGED, accrue_LIMBS, accrue_WIDE_READS, finish_cell

@group(0) @binding(4) var<storage, read_write> stored: array<u32>;
@group(0) @binding(12) var<storage, read_write> positions: array<u32>;

// Drivers unroll a loop of this many loads, which then overlap.
const LIMBS_AT_ONCE = 12u;

// Where this invocation's cell is in each plane.
var<private> own_place: u32;
// The limbs that are in use, and those above them.
var<private> first_limb: u32;
var<private> used_limbs: u32;
var<private> limbs_above: u32;

fn word_of(plane: u32) -> u32 {
    return (first_limb + plane + select(0u, limbs_above, plane >= used_limbs)) * params.stride + params.stored_skip + own_place;
}

fn accrue_read(plane: u32) -> vec2<u32> {
    let word = word_of(plane);
    if accrue_WIDE_READS {
        return vec2(stored[2u * word], stored[2u * word + 1u]);
    }
    return accrue_widen(stored[word]);
}

// Of the many limbs of an `f64` only a few are in use.
fn window_in_use() -> accrue_Window {
    var window = accrue_stored_window(1u);
    if accrue_FLAGGED && accrue_LIMBS > 16u {
        first_limb = 0u;
        limbs_above = 0u;
        var used = vec2(accrue_LIMBS, 0u);
        for (var first = 0u; first < accrue_LIMBS; first += LIMBS_AT_ONCE) {
            var found = 0u;
            for (var turn = 0u; turn < LIMBS_AT_ONCE; turn++) {
                let limb = accrue_read(min(first + turn, accrue_LIMBS - 1u));
                found |= min(limb.x | limb.y, 1u) << turn;
            }
            if found != 0u {
                used = vec2(min(used.x, first + firstTrailingBit(found)), min(first + firstLeadingBit(found) + 1u, accrue_LIMBS));
            }
        }
        first_limb = min(used.x, used.y);
        used_limbs = used.y - first_limb;
        limbs_above = accrue_LIMBS - used.y;
        window.unit += 32 * i32(first_limb);
        window.limbs = used_limbs;
    }
    return window;
}

fn consume(window: accrue_Window) {
    for (var plane = 0u; plane < accrue_planes(window); plane++) {
        let word = word_of(plane);
        if !accrue_is_zero(accrue_read(plane)) {
            stored[select(word, 2u * word, accrue_WIDE_READS)] = 0u;
            if accrue_WIDE_READS {
                stored[2u * word + 1u] = 0u;
            }
        }
    }
}

fn resolve(place: u32, cell: u32) {
    if cell >= params.slab_bins * WIDTH {
        return;
    }
    own_place = place;
    let window = window_in_use();
    finish_cell(window, 0u, cell);
    if WRITES_POSITIONS {
        positions[params.position_skip + cell] = accrue_winner;
    }
    if CONSUMES {
        consume(window);
    }
}
