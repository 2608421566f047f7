// What the kernels of the partitioned route share. The input is cut into tiles of TILE rows. Each tile notes, for
// each partition, the run of rows that holds its part of that partition.
//
//   sort      sorts each tile by partition into records, but for stretches so local that they can stay as they are
//   resort    with too many partitions for one sort, sorts the tiles that the first has dealt its records to
//   collect   sums each partition's runs in workgroup memory, and writes the results
//   resolve   rounds the partitions that were too large for one workgroup, whose pieces met in the pool

// imports: scatter/pass
// needs: SORTS_TWICE, TILE

// Filled in by the host.
struct Partitions {
    // The bin that records count from.
    first_bin: u32,
    parts: u32,
    part_bins: u32,
    // Dividing by `part_bins` takes a shift, a product and a shift.
    first_shift: u32,
    reciprocal: u32,
    second_shift: u32,
    // A sorting workgroup takes this many tiles in a row, so that it can load one while it sorts another.
    tiles_each: u32,
    // The quads in each word's plane of the records.
    record_quads: u32,
    // A tile has this many runs. Partitions that agree in the bits of the mask share one.
    runs: u32,
    run_mask: u32,
    // The first of two sorts orders by parents of 2^parent_bits partitions.
    parent_bits: u32,
    // A partition with more than `whole_rows` is cut into pieces of at most `piece_rows`.
    whole_rows: u32,
    piece_rows: u32,
    // Where each table starts in `tables`. These have a word for each partition, slot of the pool, and extra piece.
    slots_of_parts: u32,
    parts_of_slots: u32,
    extra_pieces: u32,
    // With two sorts, these have one for each tile: the rows that it dealt, and its first and last partition.
    dealt_rows: u32,
    reaches: u32,
    // This has `runs` for each tile, of which with two sorts only those within its reach are written.
    tile_runs: u32,
}

@group(0) @binding(13) var<uniform> partitions: Partitions;

// Words of `tables`, after the survey's.
const POOL_SLOTS_IN_USE = 4u;
// From here to the end of the tallies, they are zero between plans.
const POOL_SLOTS_CLAIMED = 5u;
const EXTRA_PIECES = 6u;
// An extent is the complement of a first tile, and then a last one plus one.
const DEALT_EXTENT = 7u;
const TALLIES = 9u;

// What is tallied for each partition.
const ROWS = 0u;
const SORTED_EXTENT = 1u;
const PULLED_EXTENT = 3u;
const KINDS_OF_TALLY = 5u;

// The reach of a tile with no runs.
const NO_REACH = 0xffffu;

// A run among the records is its start and its length, in 16 bits each. One that lies in the input has this mark, and
// a bit for each of the tile's UNITS that has any of its rows.
const PULLED = 0x80000000u;
const UNITS = 16u;
// It also has this mark if many of those units have rows of other partitions too.
const MINGLED = 2u << UNITS;
const UNIT_QUADS = TILE / 4u / UNITS;

// Each of this many tiles deals one slice of its sorted rows to each of as many others. Those then hold rows from
// about the same stretch of the bins, however the rows are distributed.
const SLICES = 32u;
// There are at most this many families of as many parents.
const FAMILY = 16u;

// NOWHERE lies in the partition after the last.
fn parts_of(bins: vec4<u32>) -> vec4<u32> {
    let coarse = min(bins >> vec4(partitions.first_shift), vec4(partitions.parts * (partitions.part_bins >> partitions.first_shift)));
    return (coarse * partitions.reciprocal) >> vec4(partitions.second_shift);
}

fn tally_of(part: u32, kind: u32) -> u32 {
    return TALLIES + kind * partitions.parts + part;
}

fn input_tiles() -> u32 {
    const UNIT = select(1u, SLICES, SORTS_TWICE);
    return (params.rows + UNIT * TILE - 1u) / (UNIT * TILE) * UNIT;
}

// Blocks of SLICES tiles of the input. Only what these dealt is sorted again, and numbered without gaps, since a partition
// must look at each number between its first and its last.
struct Dealers {
    first: u32,
    count: u32,
}

fn dealers_within(dealt_extent: vec2<u32>) -> Dealers {
    let end = (dealt_extent.y + SLICES - 1u) / SLICES;
    let first = min(~dealt_extent.x / SLICES, end);
    return Dealers(first, end - first);
}

// Where the dealt tile of this number lies among the records.
fn dealt_tile(dealers: Dealers, number: u32) -> u32 {
    return number / dealers.count * (input_tiles() / SLICES - dealers.count) + dealers.first + number;
}

fn run_of(tile: u32, part: u32) -> u32 {
    return partitions.tile_runs + tile * partitions.runs + (part & partitions.run_mask);
}

fn pieces_for(rows: u32) -> u32 {
    if rows <= partitions.whole_rows {
        return 1u;
    }
    return (rows - 1u) / partitions.piece_rows + 1u;
}
