// What the kernels of the banded route share. A band is BAND neighbouring binades: so few that all the
// job's values could be added to one 64-bit word without a carry. An f64 takes two WORDS side by side,
// the first for its low 32 bits. A plane holds one band of every cell. The planes form a ring: band b is kept
// in plane b % PLANES, so any PLANES bands in a row fit.
//
//   probe    samples the input, to place the bands and to see whether the route is worth trying
//   add      adds each value to its band, and finds the range of all
//   finish   rounds each cell if that range fitted, and otherwise calls on the route that stands by

// imports: scatter/pass
// needs: BAND, COPIES, PAGES, PLANES, WORDS

// What the probe decides.
struct Trial {
    goes_ahead: u32,
    // The binade at which the busiest band starts.
    base: u32,
    // Which lines are kept in workgroup memory. A word has a bit for each line of a page and, in its upper half, the
    // number in that memory of the first such line.
    pages: array<vec4<u32>, (PAGES + 3u) / 4u>,
}

const LINE_CELLS = 16u;
const PAGE_LINES = 16u;
const PAGE_CELLS = LINE_CELLS * PAGE_LINES;

// NOWHERE if the word of its page does not keep the cell.
fn cached_slot(page: u32, cell: u32) -> u32 {
    let bit = 1u << (cell / LINE_CELLS % PAGE_LINES);
    let line = (page >> PAGE_LINES) + countOneBits(page & (bit - 1u));
    return select(NOWHERE, line * LINE_CELLS + cell % LINE_CELLS, (page & bit) != 0u);
}

// These follow the survey in `tables`. They reach the status only if the standby does not count them again.
const DROPPED = 3u;
const FIRST_DROPPED_COMPLEMENT = 4u;

// A binade, counted from the start of band 0.
fn height_of(binade: u32, base: u32) -> u32 {
    return binade + BAND - base % BAND;
}

// Workgroups take turns among the COPIES of a plane, which spreads few cells over more cache lines.
fn first_word(band: u32, copy: u32, cell: u32) -> u32 {
    return ((band % PLANES * COPIES + copy) * params.stride + cell) * WORDS;
}
