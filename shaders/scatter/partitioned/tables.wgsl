// The partitioned route sorts the input into ranges of bins that fit workgroup memory, and then
// sums each range there. It trades an atomic add in global memory for two or three streaming
// passes, and wins on large inputs with many bins. Since order is free, ranges and the records in
// them lie wherever an atomic counter puts them: there is no prefix sum and no stable sort.
//
//   count    rows for each partition
//   place    room for each partition, and pieces for those too large for one workgroup
//   split    records into parents, then, if there are too many partitions, into their children
//   gather   each piece into workgroup memory, and from there to the result or the accumulator
//
// These functions say where things are in `tables`.

const FIRST_TABLE = 4u;

fn count_of(part: u32) -> u32 {
    return FIRST_TABLE + part;
}

fn start_of(part: u32) -> u32 {
    return FIRST_TABLE + params.parts + part;
}

fn cursor_of(part: u32) -> u32 {
    return FIRST_TABLE + 2u * params.parts + part;
}

fn pool_slot_of(part: u32) -> u32 {
    return FIRST_TABLE + 3u * params.parts + part;
}

fn part_of_pool_slot(slot: u32) -> u32 {
    return FIRST_TABLE + 4u * params.parts + slot;
}

// Two words, the partition and the number within it, for each piece but a partition's first.
fn extra_piece(number: u32) -> u32 {
    return FIRST_TABLE + 5u * params.parts + 2u * number;
}

// Every tile adds to every one of these, so they are spread over cache lines.
fn cursor_of_parent(parent: u32) -> u32 {
    return extra_piece(params.piece_limit) + parent * CURSOR_SPACING;
}

fn pieces_for(rows: u32) -> u32 {
    return select(1u, (rows + params.span / 2u) / params.span, rows > params.whole_rows);
}
