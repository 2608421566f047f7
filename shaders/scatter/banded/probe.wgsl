// Samples the input in one workgroup, and decides on the trial.

// imports: number/decode, scatter/banded/busy_lines, scatter/banded/ring, scatter/pass, scatter/range, scatter/shared_range
// needs: BAND, CACHE_SHARE, COPIES, FORCED, HOTTEST, LOCAL_BINS, MOST_UNCACHED, PAGES, PLANES, REACH, SLOTS
// needs: THREADS, UNSEEN_BINADES, WIDTH, WORDS, accrue_UNIT, accrue_VALUE, load_index, load_value

@group(0) @binding(1) var<storage, read_write> trial: Trial;

const PROBES = 1024u;
const EACH = PROBES / THREADS;
// The values are counted by their depth in binades below the largest.
const DEPTHS = 64u;
// The cells are counted in equal stretches, to see how much of a plane is busy. That matters only where they are too
// many for workgroup memory.
const STRETCHES = select(1024u, 1u, SLOTS != 0u);
// Any short pattern of indices, such as that of a mesh, repeats after this many rows.
const PERIOD = 24u;
const LINES = 1024u;
const LINE_WORDS = 16u;
// About one in this many adds to workgroup memory carries into the plane.
const CARRY_ODDS = 16u;

var<workgroup> depths: array<atomic<u32>, DEPTHS>;
var<workgroup> stretches: array<atomic<u32>, STRETCHES>;
// The adds that reach each cache line of a plane, in units of 1 / CARRY_ODDS.
var<workgroup> lines: array<atomic<u32>, LINES>;
var<workgroup> tallies: array<atomic<u32>, 8>;

// A score times DEPTHS, plus the depth that has it.
const BEST_DEPTH = 0u;
const BUSIEST_LINE = 1u;
// These count probes.
const NEAR_OTHERS = 2u;
const IN_OTHER_BANDS = 3u;
const UNCACHED = 4u;
// Pairs of probes in the same stretch.
const PAIRS = 5u;

// The cell is NOWHERE if nothing is added.
struct Probe {
    cell: u32,
    binade: u32,
}

fn tally(which: u32, holds: bool) {
    if holds {
        atomicAdd(&tallies[which], 1u);
    }
}

fn take_probe(number: u32) -> Probe {
    let element = probed(number, PROBES, max(params.rows, 1u) * WIDTH);
    let rows = min(element / WIDTH + vec2(0u, PERIOD), vec2(max(params.rows, 1u) - 1u));
    let bins = vec2(load_index(rows.x), load_index(rows.y));
    let bits = select(vec2(0u), load_value(element), bins.x < params.bins);
    let value = accrue_decode_finite(bits, accrue_VALUE);
    note_range(bits);
    tally(NEAR_OTHERS, bins.y - bins.x + LOCAL_BINS <= 2u * LOCAL_BINS);
    let cell = select(bins.x * WIDTH + element % WIDTH, NOWHERE, all(value.magnitude == vec2(0u)));
    return Probe(cell, u32(value.exponent - accrue_UNIT));
}

// How well a band serves that starts at this depth, in 256ths of a probe. In workgroup memory a value counts
// less by its chance to carry, which is its size over 2^32; a mantissa is about 1.5.
fn score_depth(depth: u32) -> u32 {
    var score = 0u;
    for (var above = 0u; above < min(REACH, depth + 1u); above++) {
        let carries = select(0u, 384u >> min(32u - accrue_VALUE.fraction % 32u - above, 31u), SLOTS != 0u);
        score += atomicLoad(&depths[depth - above]) * (256u - carries);
    }
    return score;
}

fn looks_good(highest: u32) -> bool {
    let range = highest - min(~atomicLoad(&group_range[LOWEST_BIT_COMPLEMENT]), highest);
    let values_fit = range + UNSEEN_BINADES <= (PLANES - 1u) * BAND && atomicLoad(&group_range[ANY_NON_FINITE]) == 0u;
    // A few percent of the values are enough to keep the planes on either side busy too.
    let busy_planes = select(1u, 3u, atomicLoad(&tallies[IN_OTHER_BANDS]) > PROBES / 32u);
    // CACHE_SHARE is the sixteenths of a plane that the GPU's cache holds.
    let even_pairs = PROBES * PROBES / (2u * STRETCHES);
    let is_compact = 16u * busy_planes * even_pairs <= CACHE_SHARE * max(atomicLoad(&tallies[PAIRS]), even_pairs);
    let is_local = atomicLoad(&tallies[NEAR_OTHERS]) > PROBES / 4u * 3u;
    let is_spread = atomicLoad(&tallies[BUSIEST_LINE]) <= CARRY_ODDS * COPIES * PROBES / HOTTEST;
    let adds_are_few = atomicLoad(&tallies[UNCACHED]) <= MOST_UNCACHED * PROBES / 100u;
    return values_fit && is_compact && !is_local && is_spread && adds_are_few;
}

fn run(group: u32, block: u32, thread: u32) {
    clear_range(thread);
    clear_lines(thread);
    for (var at = thread; at < LINES; at += THREADS) {
        atomicStore(&lines[at], 0u);
        atomicStore(&stretches[at % STRETCHES], 0u);
        if at < DEPTHS {
            atomicStore(&depths[at], 0u);
            atomicStore(&tallies[at % 8u], 0u);
        }
        if at <= FIRST_DROPPED_COMPLEMENT {
            atomicStore(&tables[at], 0u);
        }
    }
    workgroupBarrier();
    var probes: array<Probe, EACH>;
    for (var item = 0u; item < EACH; item++) {
        probes[item] = take_probe(item * THREADS + thread);
    }
    share_range();
    if SLOTS != 0u {
        choose_lines(thread);
    }
    workgroupBarrier();

    let highest = atomicLoad(&group_range[HIGHEST_BIT]);
    let stretch_cells = params.bins * WIDTH / STRETCHES + 1u;
    for (var item = 0u; item < EACH; item++) {
        if probes[item].cell != NOWHERE {
            atomicAdd(&depths[min(highest - probes[item].binade, DEPTHS - 1u)], 1u);
            if SLOTS == 0u {
                atomicAdd(&tallies[PAIRS], atomicAdd(&stretches[probes[item].cell / stretch_cells], 1u));
            }
        }
    }
    workgroupBarrier();
    for (var depth = thread; depth < DEPTHS; depth += THREADS) {
        atomicMax(&tallies[BEST_DEPTH], score_depth(depth) * DEPTHS + depth);
    }
    workgroupBarrier();

    let base = highest - min(atomicLoad(&tallies[BEST_DEPTH]) % DEPTHS, highest);
    for (var item = 0u; item < EACH; item++) {
        let probe = probes[item];
        if probe.cell != NOWHERE {
            let is_cached = cached_slot(chosen_page(probe.cell / PAGE_CELLS), probe.cell) < SLOTS && probe.binade - base < REACH;
            let weight = select(CARRY_ODDS, 1u, is_cached);
            let line = (probe.cell * WORDS / LINE_WORDS * 0x9e3779b9u) >> 22u;
            let load = atomicAdd(&lines[line], weight) + weight;
            if load > atomicLoad(&tallies[BUSIEST_LINE]) {
                atomicMax(&tallies[BUSIEST_LINE], load);
            }
            tally(UNCACHED, MOST_UNCACHED < 100u && !is_cached);
            tally(IN_OTHER_BANDS, probe.binade - base >= BAND);
        }
    }
    workgroupBarrier();
    if thread == 0u {
        trial.goes_ahead = u32(FORCED || looks_good(highest));
        trial.base = base;
    }
    for (var page = 4u * thread; page < PAGES; page += 4u * THREADS) {
        trial.pages[page / 4u] = vec4(chosen_page(page), chosen_page(page + 1u), chosen_page(page + 2u), chosen_page(page + 3u));
    }
}
