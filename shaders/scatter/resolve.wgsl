// Turns the accumulator into results. With CONSUMES it also zeroes the words it finds in use, so
// that scratch memory is clean for the next call and planes that stayed empty are never written.

@group(0) @binding(4) var<storage, read_write> stored: array<u32>;
@group(0) @binding(12) var<storage, read_write> positions: array<u32>;

fn accrue_read(at: u32) -> vec2<u32> {
    if accrue_WIDE_READS {
        return vec2(stored[2u * at], stored[2u * at + 1u]);
    }
    return accrue_widen(stored[at]);
}

fn consume(window: accrue_Window, at: u32) {
    for (var plane = 0u; plane < accrue_planes(window); plane++) {
        let word = plane * window.stride + at;
        if !accrue_is_zero(accrue_read(word)) {
            stored[select(word, 2u * word, accrue_WIDE_READS)] = 0u;
            if accrue_WIDE_READS {
                stored[2u * word + 1u] = 0u;
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let at = group_number(id, grid) * THREADS + thread;
    var cell = at;
    if POOLED && facts.runs_are_long == 0u {
        let part_cells = WIDTH << params.part_bits;
        if at / part_cells >= facts.pooled_parts {
            return;
        }
        cell = tables[part_of_pool_slot(at / part_cells)] * part_cells + at % part_cells;
    }
    if cell >= params.slab_bins * WIDTH {
        return;
    }
    let window = accrue_stored_window(params.stride);
    finish_cell(window, at, cell);
    if WRITES_POSITIONS {
        positions[params.position_skip + cell] = accrue_winner;
    }
    if CONSUMES {
        consume(window, at);
    }
    report_faults();
}
