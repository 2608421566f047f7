// Sorts a tile of records by partition in workgroup memory, so that they leave in runs. A record
// is a bin and then either the row's values or, BY_REFERENCE, the row's number. The first split
// reads the input and sorts by parent; the second, INTO_CHILDREN, reads the first one's records.

@group(0) @binding(1) var<uniform> facts: Facts;
@group(0) @binding(9) var<storage, read> records: array<Record>;
@group(0) @binding(10) var<storage, read_write> sorted: array<Record>;

const TILE = THREADS * RECORDS_EACH;

var<workgroup> staged: array<Record, TILE>;
var<workgroup> staged_count: atomic<u32>;
// For each destination its count, and then where its run starts in `staged`.
var<workgroup> runs: array<atomic<u32>, THREADS>;
// What to add to a position in `staged` to get the one in `sorted`.
var<workgroup> displacements: array<u32, THREADS>;

fn read_record(row: u32) -> Record {
    if INTO_CHILDREN {
        return records[row];
    }
    var record: Record;
    record[0] = load_index(row) - params.first_bin;
    if BY_REFERENCE {
        record[1] = row;
        return record;
    }
    for (var column = 0u; column < WIDTH; column++) {
        let bits = load_value(row * WIDTH + column);
        record[1u + column] = bits.x;
        if accrue_VALUE.bits == 64u {
            record[RECORD_WORDS - 1u] = bits.y;
        }
    }
    return record;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = group_number(id, grid) * TILE;
    let end = select(params.rows, facts.records, INTO_CHILDREN);
    if first >= end || facts.records == 0u {
        return;
    }
    var own: array<Record, RECORDS_EACH>;
    for (var item = 0u; item < RECORDS_EACH; item++) {
        own[item] = read_record(min(first + item * THREADS + thread, end - 1u));
    }
    let shift = params.part_bits + select(params.child_bits, 0u, INTO_CHILDREN);
    var first_destination = 0u;
    if INTO_CHILDREN {
        first_destination = (records[first][0] >> (shift + params.child_bits)) << params.child_bits;
    }
    atomicStore(&runs[thread], 0u);
    if thread == 0u {
        atomicStore(&staged_count, 0u);
    }
    clear_range(thread);
    workgroupBarrier();

    var ranks: array<u32, RECORDS_EACH>;
    for (var item = 0u; item < RECORDS_EACH; item++) {
        let bin = own[item][0];
        let run = (bin >> shift) - first_destination;
        ranks[item] = NOWHERE;
        if first + item * THREADS + thread < end && bin < params.slab_bins {
            if !INTO_CHILDREN || run < THREADS {
                ranks[item] = atomicAdd(&runs[run], 1u);
            } else {
                // The few records of a tile that belong to a later parent go one by one.
                sorted[atomicAdd(&tables[cursor_of(bin >> shift)], 1u)] = own[item];
            }
        }
        if SURVEYED {
            for (var column = 0u; column < WIDTH; column++) {
                note_range(record_value(own[item], column));
            }
        }
    }
    if SURVEYED {
        share_range();
    }
    workgroupBarrier();

    let length = atomicLoad(&runs[thread]);
    var start = 0u;
    var destination = 0u;
    if length != 0u {
        let cursor = select(cursor_of_parent(thread), cursor_of(first_destination + thread), INTO_CHILDREN);
        destination = atomicAdd(&tables[cursor], length);
        start = atomicAdd(&staged_count, length);
        atomicStore(&runs[thread], start);
    }
    if SURVEYED {
        publish_range(thread);
    }
    workgroupBarrier();

    for (var item = 0u; item < RECORDS_EACH; item++) {
        if ranks[item] != NOWHERE {
            staged[atomicLoad(&runs[(own[item][0] >> shift) - first_destination]) + ranks[item]] = own[item];
        }
    }
    // Written only now, so that the staging above hides the wait for the cursor.
    displacements[thread] = destination - start;
    workgroupBarrier();

    let count = atomicLoad(&staged_count);
    for (var item = 0u; item < RECORDS_EACH; item++) {
        let position = item * THREADS + thread;
        if position < count {
            let record = staged[position];
            sorted[displacements[(record[0] >> shift) - first_destination] + position] = record;
        }
    }
}
