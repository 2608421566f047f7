//! Where the tables of the partitioned route lie.

use super::geometry::Partitioning;
use crate::plan::Name;
use crate::shader::layouts::scatter_partitioned_tables::Partitions;

/// The words before the tallies, and those for each partition.
const HEAD_WORDS: u32 = 9;
const KINDS_OF_TALLY: u32 = 5;

/// Room for the tallies of this many partitions serves most plans.
const LEAST_COUNTS: u32 = 512;

pub struct Tables {
    /// Plans may share the buffer only if they leave the same words at zero.
    pub name: Name,
    pub bytes: u64,
    /// For bins from the first on.
    pub partitions: Partitions,
}

impl Tables {
    pub fn new(split: &Partitioning, rows: u32, bins: u32) -> Self {
        let (parts, runs, twice) = (split.parts(bins), split.runs(bins), split.sorts_twice(bins));
        let counts = parts.next_power_of_two().max(LEAST_COUNTS);
        let tiles = u64::from(split.tiles(rows, bins));
        let mut words = u64::from(HEAD_WORDS + KINDS_OF_TALLY * counts);
        let mut table = |length: u64| {
            words += length;
            (words - length) as u32
        };
        let [first_shift, reciprocal, second_shift] = split.reciprocal(bins);
        let partitions = Partitions {
            first_bin: 0,
            parts,
            part_bins: split.part_bins,
            first_shift,
            reciprocal,
            second_shift,
            tiles_each: split.tiles_each(rows, bins),
            record_quads: split.record_quads(rows, bins),
            runs,
            run_mask: if twice { runs - 1 } else { u32::MAX },
            parent_bits: split.parent_bits(bins),
            whole_rows: split.whole_rows(),
            piece_rows: split.piece_rows,
            slots_of_parts: table(parts.into()),
            parts_of_slots: table(split.pool_slots(rows, bins).into()),
            extra_pieces: table(split.extra_pieces(rows).into()),
            dealt_rows: table(tiles * u64::from(twice)),
            reaches: table(2 * tiles * u64::from(twice)),
            tile_runs: table((tiles << u32::from(twice)) * u64::from(runs)),
        };
        Self { name: Name("partitions", counts.ilog2()), bytes: 4 * words, partitions }
    }
}
