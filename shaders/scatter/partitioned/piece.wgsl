// The piece of a partition that a workgroup collects, and its runs.

// imports: scatter/partitioned/plain_tables, scatter/partitioned/tables
// needs: SORTS_TWICE

struct Piece {
    part: u32,
    number: u32,
    pieces: u32,
    // Those of the whole partition.
    rows: u32,
}

var<private> piece: Piece;
var<private> dealers: Dealers;

// The bins that this workgroup sums, counted as records count them.
var<private> first_own_bin: u32;
var<private> own_bins: u32;

// The tiles of an extent, in stripes of one for each piece.
struct Stripes {
    first_tile: u32,
    end_tile: u32,
    count: u32,
}

fn stripes_of(extent: u32) -> Stripes {
    let end = tables[tally_of(piece.part, extent + 1u)];
    let first = min(~tables[tally_of(piece.part, extent)], end);
    var count = end - first;
    if piece.pieces > 1u {
        count = (count + piece.pieces - 1u) / piece.pieces;
    }
    return Stripes(first, end, count);
}

// The pieces share each stripe in an order that follows no pattern of the input.
fn tile_in(stripes: Stripes, stripe: u32) -> u32 {
    if piece.pieces == 1u {
        return stripes.first_tile + stripe;
    }
    let turned = piece.number + ((((stripe * 0x9e3779b9u) >> 16u) * piece.pieces) >> 16u);
    return stripes.first_tile + stripe * piece.pieces + min(turned, turned - piece.pieces);
}

// A run as it was loaded.
struct Entry {
    tile: u32,
    reach: u32,
    run: u32,
}

fn load_entry(stripes: Stripes, stripe: u32) -> Entry {
    var entry = Entry(tile_in(stripes, stripe), 0u, 0u);
    if entry.tile < stripes.end_tile {
        entry.run = tables[run_of(entry.tile, piece.part)];
        if SORTS_TWICE {
            entry.reach = tables[partitions.reaches + entry.tile];
        }
    }
    return entry;
}

// Empty unless it is of the kind that is asked for.
fn run_in(entry: Entry, pulls: bool) -> u32 {
    let is_reached = !SORTS_TWICE || (piece.part >= (entry.reach & 0xffffu) && piece.part < (entry.reach >> 16u));
    return select(0u, entry.run & ~PULLED, is_reached && (entry.run >= PULLED) == pulls);
}
