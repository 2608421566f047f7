// Finds out whether a tile's indices are so local that each partition can pull its rows from the input.

// imports: scatter/partitioned/listing, scatter/partitioned/tables, scatter/partitioned/tile
// needs: MOST_PULLS, QUADS, SORTS_TWICE, THREADS, TILE

// The units of all runs together. Meanwhile each of the `counters` has its run's units, as bits.
var<workgroup> cost: atomic<u32>;

// A barrier must follow.
fn clear_units(thread: u32) {
    clear_counters(thread);
    if thread == 0u {
        atomicStore(&cost, 0u);
    }
}

fn units_at(part: u32) -> u32 {
    return part & partitions.run_mask;
}

fn note_unit(part: u32, quad: u32, thread: u32) {
    let bit = 1u << ((quad * THREADS + thread) / UNIT_QUADS);
    if part < partitions.parts {
        reach_to(part, part + 1u);
        if (atomicOr(&counters[units_at(part)], bit) & bit) == 0u {
            atomicAdd(&cost, 1u);
        }
    }
}

// A loop over the quads would push them out of the registers, unless it picks them so.
fn own_parts(quad: u32) -> vec4<u32> {
    let even = select(own_bins[0], own_bins[min(2u, QUADS - 1u)], quad == 2u);
    let odd = select(own_bins[min(1u, QUADS - 1u)], own_bins[QUADS - 1u], quad == 3u);
    return parts_of(select(even, odd, quad % 2u == 1u));
}

// The quad's bit, if it has a row whose unit has not been noted.
fn unnoted(quad: u32, reach: vec2<u32>, thread: u32) -> u32 {
    if quad >= QUADS {
        return 0u;
    }
    let parts = own_parts(quad);
    var units = atomicLoad(&counters[units_at(parts.x)]) & atomicLoad(&counters[units_at(parts.y)]);
    units &= atomicLoad(&counters[units_at(parts.z)]) & atomicLoad(&counters[units_at(parts.w)]);
    let is_reached = !SORTS_TWICE || all((parts >= reach.xxxx) & (parts < reach.yyyy));
    return (~(select(0u, units, is_reached) >> ((quad * THREADS + thread) / UNIT_QUADS)) & 1u) << quad;
}

// Changes to one word take turns, while loads do not. So a few rows note their units, and the others first look.
fn is_local(thread: u32) -> bool {
    // Eight rows from the ends of each unit.
    let sampled = thread / 2u % 4u;
    if sampled < QUADS && (sampled * THREADS + thread + 16u) % UNIT_QUADS < 32u {
        let parts = own_parts(sampled);
        note_unit(select(parts.x, parts.w, (thread & 8u) != 0u), sampled, thread);
    }
    workgroupBarrier();
    var left = 0u;
    // Others may be adding already. It only grows, so a tile that is over the limit stays over it.
    if atomicLoad(&cost) <= MOST_PULLS * UNITS {
        let reach = found_reach();
        left = unnoted(0u, reach, thread) | unnoted(1u, reach, thread) | unnoted(2u, reach, thread) | unnoted(3u, reach, thread);
    }
    for (; left != 0u; left &= left - 1u) {
        var parts = own_parts(firstTrailingBit(left));
        for (var rows = select(4u, 1u, all(parts == parts.xxxx)); rows != 0u; rows--) {
            note_unit(parts.x, firstTrailingBit(left), thread);
            parts = parts.yzwx;
        }
    }
    if SORTS_TWICE {
        // Each partition that shares a run reads all of it.
        workgroupBarrier();
        if thread == 0u {
            atomicStore(&cost, atomicLoad(&cost) * sharers(found_reach()));
        }
    }
    return workgroupUniformLoad(&cost) <= MOST_PULLS * UNITS;
}

fn list_pulled_runs(tile: u32, thread: u32) {
    let reach = found_reach();
    list_reach(tile, reach, thread);
    for (var number = thread; number < partitions.runs; number += THREADS) {
        let units = atomicLoad(&counters[number]);
        var run = PULLED;
        var weight = 0u;
        if units != 0u {
            run |= units | select(0u, MINGLED, 2u * atomicLoad(&cost) > 3u * UNITS);
            weight = countOneBits(units) * TILE / max(atomicLoad(&cost), UNITS);
        }
        list_run(tile, reach, number, run, weight);
    }
}
