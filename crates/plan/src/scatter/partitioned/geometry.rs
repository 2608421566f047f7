//! The sizes of tiles, partitions and pieces. shaders/scatter/partitioned/tables.wgsl explains them.

use super::tuning;
use crate::scatter::job::Job;
use crate::scatter::shape::most_chunk_rows;
use crate::scatter::tuning::{Group, INVOCATION_VALUES, NOTE_WORDS, Tuning};

/// The tiles that deal to each other, as in tables.wgsl.
const SLICES: u32 = 32;

/// The most parents in the first of two sorts, as in tables.wgsl.
const MOST_PARENTS: u32 = 16 * 16;

/// Words of workgroup memory that a kernel needs besides its arrays.
const OTHER_WORDS: u32 = 2 * NOTE_WORDS;

/// The most quads of a sorting invocation, as in locality.wgsl.
const MOST_QUADS: u32 = 4;

/// A partition's number, and a bin's within it, must fit 16 bits with some room.
const MOST_PARTS: u32 = 1 << 15;
const MOST_PART_BINS: u32 = 1 << 15;

/// What a partition may take of the tables, with a few tiles.
const TABLE_BYTES_A_PART: u64 = 128;

#[derive(Clone, Copy, Debug)]
pub struct Partitioning {
    /// Whether a record holds its row's number rather than its values.
    pub by_reference: bool,
    /// Words of a record, besides its key.
    pub words: u32,
    pub sort_threads: u32,
    pub tile: u32,
    /// The most runs of a tile, and one more.
    pub counters: u32,
    /// Its words are those for the slots.
    pub collect: Group,
    /// The units of pulled runs that it lists at a time.
    pub list_length: u32,
    /// Columns that a workgroup collects.
    pub columns: u32,
    pub part_bins: u32,
    /// The most rows in a piece, and the most that this may be raised to.
    pub piece_rows: u32,
    pub most_piece_rows: u32,
    /// The rows that a partition may have, to spare a flush, if that is more than two pieces.
    pub even_rows: u32,
    /// The sorting workgroups that run at once.
    pub sort_wave: u32,
    /// Whether workgroups finish whole partitions themselves.
    pub pooled: bool,
}

/// A shader divides a bin by `part_bins` with a shift, a product of 32 bits and a shift. That is exact if the first
/// shift leaves at most this.
const MOST_COARSE_BINS: u32 = 46_000;

/// The size nearest to `wanted`, and at most `most`, by which shaders can divide these `bins`.
fn divisible(wanted: u32, most: u32, bins: u32) -> u32 {
    let shift = (bins.saturating_add(2 * most) / MOST_COARSE_BINS + 1).next_power_of_two().ilog2().min(wanted.ilog2());
    wanted.next_multiple_of(1 << shift).min(most >> shift << shift)
}

/// The invocations of a sorting workgroup and the rows of its tile, which is as long as their registers allow.
fn sorting(job: &Job, device: &Tuning, words: u32) -> (u32, u32) {
    // An invocation holds each row's words, its bin and place, and an index of the next tile.
    let held_words = words + 2 + job.index.bits() / 32;
    let longest = tuning::LONGEST_TILE.min((device.roomy.words - OTHER_WORDS) / 5 * 4);
    let with_tile = |share: u32| {
        let threads = (device.roomy.threads / share).max(tuning::LEAST_GROUP.threads);
        let registers = (tuning::SORT_REGISTERS / threads).min(tuning::MOST_SORT_REGISTERS);
        (threads, 4 * threads * ((longest / threads).min(registers / held_words) / 4).min(MOST_QUADS))
    };
    // Of equally long ones this takes the last, whose barriers are the quickest.
    [1, 2, 4].map(with_tile).into_iter().max_by_key(|&(_, tile)| tile).expect("there are three")
}

/// The workgroup that collects, whose invocations add rows of so many words. Its slots leave `other_words` free.
fn collecting(job: &Job, device: &Tuning, added_words: u32, other_words: u32) -> Group {
    let Tuning { roomy, vast, .. } = *device;
    if vast.words == roomy.words {
        let threads = roomy.threads.min(tuning::COLLECT_THREADS[usize::from(added_words > 1)]);
        return Group { threads, words: roomy.words - other_words };
    }
    let wave_cells = u64::from(device.wave(roomy.words) * roomy.sweep_slots(job.layout.usual_planes()));
    let doubles = job.layout.key_words() == 1 && job.cells() > tuning::MOST_ROOMY_WAVES * wave_cells;
    Group { words: vast.words.min(roomy.words << u32::from(doubles)) - other_words, ..vast }
}

/// The bins of a partition: at most `most`, and so few that the workgroups fill their last wave.
fn part_bins(bins: u32, most: u32, blocks: u32, wave: u32) -> u32 {
    let groups = (u64::from(bins.div_ceil(most)) * u64::from(blocks)).next_multiple_of(wave.into());
    divisible(u64::from(bins).div_ceil(groups / u64::from(blocks)) as u32, most, bins)
}

impl Partitioning {
    /// With `refers`, even narrow rows stay where they are, which takes less memory.
    pub fn new(job: &Job, device: &Tuning, refers: bool) -> Self {
        let layout = &job.layout;
        let row_words = job.width * layout.key_words();
        let by_reference = refers || row_words > tuning::MOST_CARRIED_WORDS || layout.has_positions();
        let words = if by_reference { 1 } else { row_words };
        let (sort_threads, tile) = sorting(job, device, words);
        let counters = (tile / 3).min(device.roomy.words - OTHER_WORDS - tile);

        let list_length = (device.roomy.words / 64).max(tuning::SHORTEST_LIST);
        let added_words = if by_reference { layout.key_words() + u32::from(layout.has_positions()) } else { words };
        let collect = collecting(job, device, added_words, list_length + OTHER_WORDS);
        let (threads, columns) = (collect.threads, job.width.div_ceil(job.width.div_ceil(tuning::BLOCK_COLUMNS)));
        let (bins, blocks, wave) = (job.bins.max(1), job.width.div_ceil(columns), device.wave(device.roomy.words));
        let most_bins = (collect.sweep_slots(layout.usual_planes()) / columns).clamp(1, MOST_PART_BINS);
        let part_bins = part_bins(bins, most_bins, blocks, wave);

        let rows = u64::from(job.rows).min(most_chunk_rows(job, device)) as u32;
        let sweeps = (part_bins * columns).div_ceil(collect.sweep_slots(layout.local_planes()));
        let most_piece_rows = (2 * INVOCATION_VALUES / sweeps * threads / columns).max(1);
        let least_rows = (16 * threads / columns).max(tuning::PIECE_ROWS_A_BIN * part_bins);
        let piece_rows =
            rows.div_ceil((tuning::WAVES_OF_PIECES * wave).div_ceil(blocks)).max(least_rows).min(most_piece_rows);
        let parts = bins.div_ceil(part_bins);
        let fills_a_wave = 4 * u64::from(parts) * u64::from(blocks) >= 3 * u64::from(wave);
        let even_rows = if fills_a_wave { (rows / parts / 8 * 9).min(2 * most_piece_rows) } else { 0 };
        Self {
            by_reference,
            words,
            sort_threads,
            tile,
            counters,
            collect,
            list_length,
            columns,
            part_bins,
            piece_rows,
            most_piece_rows,
            even_rows,
            sort_wave: device.wave(tile + counters + OTHER_WORDS),
            pooled: false,
        }
    }

    pub fn parts(&self, bins: u32) -> u32 {
        bins.div_ceil(self.part_bins)
    }

    fn most_runs(&self) -> u32 {
        self.counters - 1
    }

    /// The most partitions that one sort makes.
    fn most_direct_parts(&self) -> u32 {
        self.most_runs().min(self.tile * self.words.max(self.columns) / tuning::LEAST_RUN_WORDS)
    }

    pub fn sorts_twice(&self, bins: u32) -> bool {
        self.parts(bins) > self.most_direct_parts()
    }

    /// The most bins for one reading of the input. Two sorts need room for the records of all tiles that deal to
    /// each other.
    pub fn most_bins(&self, device: &Tuning, room: u64) -> u64 {
        let least_bytes = 4 * u64::from(SLICES * self.tile);
        let can_deal = least_bytes * u64::from(self.words + 1) <= device.device.binding.min(room / 2);
        let parts = if can_deal { MOST_PARTS.min(SLICES * self.most_runs()) } else { self.most_direct_parts() };
        u64::from(parts).min(device.device.binding / TABLE_BYTES_A_PART) * u64::from(self.part_bins)
    }

    /// The runs of each tile. A tile that was dealt to reaches over about two of the slices' shares of the bins.
    pub fn runs(&self, bins: u32) -> u32 {
        if !self.sorts_twice(bins) {
            return self.parts(bins).max(1);
        }
        let wanted = (4 * self.parts(bins) / SLICES).next_power_of_two();
        wanted.max(tuning::LEAST_FOLDED_RUNS).min(1 << self.most_runs().ilog2())
    }

    pub fn parent_bits(&self, bins: u32) -> u32 {
        self.parts(bins).div_ceil(self.runs(bins).min(MOST_PARENTS)).next_power_of_two().ilog2()
    }

    pub fn tiles(&self, rows: u32, bins: u32) -> u32 {
        rows.div_ceil(self.tile).next_multiple_of(if self.sorts_twice(bins) { SLICES } else { 1 })
    }

    /// The tiles of a sorting workgroup, so that those fill their last wave.
    pub fn tiles_each(&self, rows: u32, bins: u32) -> u32 {
        let tiles = self.tiles(rows, bins).max(1);
        tiles.div_ceil(tiles.div_ceil(tuning::MOST_TILES_EACH).next_multiple_of(self.sort_wave))
    }

    /// The shift, the factor and the shift that divide a bin by `part_bins`.
    pub fn reciprocal(&self, bins: u32) -> [u32; 3] {
        let first_shift = self.part_bins.trailing_zeros();
        let odd = self.part_bins >> first_shift;
        let second_shift = (self.parts(bins) * odd * (odd - 1)).next_power_of_two().ilog2();
        [first_shift, (1_u32 << second_shift).div_ceil(odd), second_shift]
    }

    pub fn record_quads(&self, rows: u32, bins: u32) -> u32 {
        if self.sorts_twice(bins) { self.tiles(rows, bins) * (self.tile / 4) } else { rows.div_ceil(4) }
    }

    /// The bytes of the records' keys, and of their words.
    pub fn record_bytes(&self, job: &Job, rows: u32, bins: u32) -> [u64; 2] {
        let (records, key_bytes) =
            (4 * u64::from(self.record_quads(rows, bins)), if self.sorts_twice(bins) { 4 } else { 2 });
        [records * key_bytes, records * 4 * u64::from(self.words) * u64::from(job.reads_values())]
    }

    /// The most rows of a partition that one workgroup takes whole, which saves a flush.
    pub fn whole_rows(&self) -> u32 {
        (2 * self.piece_rows).max(self.even_rows)
    }

    /// The most pieces beyond each partition's first.
    pub fn extra_pieces(&self, rows: u32) -> u32 {
        rows / self.piece_rows
    }

    /// The most partitions that can be cut into pieces.
    pub fn pool_slots(&self, rows: u32, bins: u32) -> u32 {
        (rows / (self.whole_rows() + 1)).min(self.parts(bins))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::profiles::PROFILES;
    use crate::scatter::Sizes;
    use crate::{Dtype, Options};

    #[test]
    fn the_reciprocal_finds_the_partition_at_both_ends_of_each() {
        let lengths =
            std::iter::successors(Some(1_usize), |bins| Some(bins * 9 / 7 + 1)).take_while(|&bins| bins < 1 << 28);
        for (bins, profile) in lengths.flat_map(|bins| PROFILES.iter().map(move |profile| (bins, profile))) {
            let (job, device) = (
                Job::whole(Sizes::new(Dtype::F32, 1000, bins), &Options::new()).unwrap(),
                Tuning::new(&profile.device),
            );
            let split = Partitioning::new(&job, &device, false);
            let bins = split.most_bins(&device, u64::MAX).min(bins as u64) as u32;
            let [first_shift, factor, second_shift] = split.reciprocal(bins);
            let part_of = |bin: u32| (bin >> first_shift).checked_mul(factor).unwrap() >> second_shift;
            for part in 1..=split.parts(bins) {
                assert_eq!(
                    [part * split.part_bins - 1, part * split.part_bins].map(part_of),
                    [part - 1, part],
                    "{split:?}"
                );
            }
        }
    }
}
