// Writes a tile's runs into the tables. The workgroup that makes a partition outgrow its pieces lists another, so
// no kernel has to count first.

// imports: scatter/partitioned/tables
// needs: SORTS_TWICE

@group(0) @binding(2) var<storage, read_write> tables: array<atomic<u32>>;

// With two sorts, the complement of the tile's first partition, and its last plus one.
var<workgroup> extremes: array<atomic<u32>, 2>;

// A barrier must come between each of these three and the next.
fn clear_extremes(thread: u32) {
    if SORTS_TWICE && thread < 2u {
        atomicStore(&extremes[thread], 0u);
    }
}

fn reach_to(first_part: u32, end_part: u32) {
    if SORTS_TWICE && ~first_part > atomicLoad(&extremes[0]) {
        atomicMax(&extremes[0], ~first_part);
    }
    if SORTS_TWICE && end_part > atomicLoad(&extremes[1]) {
        atomicMax(&extremes[1], end_part);
    }
}

// The first partition that the tile has a run for, and the one after the last.
fn found_reach() -> vec2<u32> {
    if !SORTS_TWICE {
        return vec2(0u, partitions.parts);
    }
    return vec2(min(~atomicLoad(&extremes[0]), NO_REACH), atomicLoad(&extremes[1]));
}

fn list_reach(tile: u32, reach: vec2<u32>, thread: u32) {
    if SORTS_TWICE && thread == 0u {
        atomicStore(&tables[partitions.reaches + tile], reach.x | (reach.y << 16u));
    }
}

// The most partitions within a reach that share a run.
fn sharers(reach: vec2<u32>) -> u32 {
    return select(1u, (max(reach.y, reach.x + 1u) - reach.x + partitions.runs - 1u) / partitions.runs, SORTS_TWICE);
}

// What an invocation has yet to add to the tallies of a partition. Its next tile mostly has more for the same, and the
// whole workgroup would wait for each add.
struct Tally {
    part: u32,
    extent: u32,
    rows: u32,
    first_tile: u32,
    end_tile: u32,
}

var<private> held: Tally;

// Each invocation must end with this.
fn hand_in_tally() {
    if held.end_tile == 0u {
        return;
    }
    atomicMax(&tables[tally_of(held.part, held.extent)], ~held.first_tile);
    atomicMax(&tables[tally_of(held.part, held.extent + 1u)], held.end_tile);
    let before = atomicAdd(&tables[tally_of(held.part, ROWS)], held.rows);
    for (var piece = pieces_for(before); piece < pieces_for(before + held.rows); piece++) {
        atomicStore(&tables[partitions.extra_pieces + atomicAdd(&tables[EXTRA_PIECES], 1u)], (piece << 16u) | held.part);
        if piece == 1u {
            let slot = atomicAdd(&tables[POOL_SLOTS_CLAIMED], 1u);
            atomicStore(&tables[partitions.slots_of_parts + held.part], slot);
            atomicStore(&tables[partitions.parts_of_slots + slot], held.part);
        }
    }
}

// Each partition within the reach that has the run of this `number` counts `weight` rows for it. A tile's weights must
// not add up to more than its rows, which the room for pieces counts on.
fn list_run(tile: u32, reach: vec2<u32>, number: u32, run: u32, weight: u32) {
    var part = reach.x + ((number - reach.x) & partitions.run_mask);
    if part < reach.y {
        atomicStore(&tables[run_of(tile, part)], run);
    }
    let extent = select(SORTED_EXTENT, PULLED_EXTENT, run >= PULLED);
    for (; part < reach.y && (run & 0xffffu) != 0u; part += partitions.runs) {
        if part != held.part || extent != held.extent {
            hand_in_tally();
            held = Tally(part, extent, 0u, tile, 0u);
        }
        held.rows += weight;
        held.end_tile = tile + 1u;
    }
}
