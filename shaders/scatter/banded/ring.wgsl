// What the kernels of the banded route share. A band is BAND neighbouring binades: so few that all the
// job's values could be added to one 64-bit word without a carry. An f64 takes two WORDS side by side,
// the first for its low 32 bits. A plane holds one band of every cell. The planes form a ring: band b is kept
// in plane b % PLANES, so any PLANES bands in a row fit.
//
//   probe    samples the input, to place the bands and to see whether the route is worth trying
//   add      adds each value to its band, and finds the range of all
//   finish   rounds each cell if that range fitted, and otherwise calls on the route that stands by

// imports: scatter/pass
// needs: BAND, COPIES, PLANES, WORDS

// What the probe decides.
struct Trial {
    goes_ahead: u32,
    // The binade at which the busiest band starts.
    base: u32,
    // The first cell that is kept in workgroup memory.
    first_cached: u32,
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
