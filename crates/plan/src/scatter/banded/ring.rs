//! The sizes of the ring: the planes that bands take in turn. shaders/scatter/banded/ring.wgsl explains it.

use super::tuning;
use crate::Op;
use crate::scatter::job::Job;
use crate::scatter::shape::most_chunk_rows;
use crate::scatter::tuning::{Group, MANY_VALUES, Tuning};
use crate::state::Kind;

/// Workgroup memory that the range of the values takes.
const RANGE_WORDS: u32 = 32;

/// As in shaders/scatter/banded/ring.wgsl.
const PAGE_CELLS: u32 = 256;

/// What the probe needs for its samples and its tallies.
const PROBING: Group = Group { threads: 64, words: 2304 };

#[derive(Clone, Copy, Debug)]
pub struct Ring {
    /// Words for a cell in a plane.
    pub words: u32,
    /// Binades in a band.
    pub band: u32,
    pub planes: u32,
    pub copies: u32,
    /// Cells in each copy of a plane: whole cache lines of them.
    pub stride: u32,
    /// Cells that a workgroup keeps in its own memory, if any.
    pub slots: u32,
    /// Stretches of cells that each have a word to say which those are.
    pub pages: u32,
}

impl Ring {
    /// The smallest ring that is of use, if the job suits this route.
    pub fn new(job: &Job, device: &Tuning) -> Option<Self> {
        let (layout, cells) = (job.layout, job.cells());
        // Browsers have no 64-bit atomics, so their package need not carry this route.
        let has_atomics = device.device.int64_atomics && !cfg!(target_arch = "wasm32");
        let sums_floats = layout.kind == Kind::Exact && layout.values.is_float() && layout.op == Op::Sum;
        let at_once = job.finish.is_some() && u64::from(job.rows) <= most_chunk_rows(job, device) && job.kept.is_none();
        let can_probe = device.roomy.threads >= PROBING.threads && device.roomy.words >= PROBING.words;
        if !has_atomics || !sums_floats || !at_once || cells == 0 || !can_probe {
            return None;
        }
        // A term has the stored bits of its value's upper word, 20 for an `f64`, and up to `band` more. All rows
        // together may fill the 63 bits, with none to spare. Shorter jobs are treated alike, to share shaders.
        let count_bits = u64::from(job.rows).max(MANY_VALUES).next_power_of_two().ilog2();
        let band = (63 - count_bits - layout.values.fraction() % 32).min(32);
        let (words, slots) = (layout.key_words(), device.roomy.words.saturating_sub(RANGE_WORDS));
        let is_cached = words == 1 && cells <= tuning::CACHED_SHARE * u64::from(slots);
        // Rounded up, so that jobs with about as many cells share shaders.
        let pages = if is_cached { (cells as u32).div_ceil(PAGE_CELLS).next_multiple_of(16) } else { 1 };
        let slots = slots - pages;
        let copies = if is_cached && cells <= slots.into() { 1 } else { tuning::SPREAD_CELLS / cells };
        Some(Self {
            words,
            band,
            planes: tuning::LEAST_BINADES.div_ceil(band) + 1,
            copies: 1 << copies.clamp(1, tuning::MOST_COPIES).ilog2(),
            stride: cells.next_multiple_of(16) as u32,
            slots: if is_cached { slots } else { 0 },
            pages,
        })
    }

    /// With as many planes as are of use and these bytes hold, unless that is too few.
    pub fn within(self, bytes: u64) -> Option<Self> {
        let planes = (bytes / self.plane_bytes()).min((tuning::MOST_BINADES.div_ceil(self.band) + 1).into()) as u32;
        if planes < self.planes && self.copies > 1 {
            return Self { copies: self.copies / 2, ..self }.within(bytes);
        }
        (planes >= self.planes).then_some(Self { planes, ..self })
    }

    pub fn plane_bytes(&self) -> u64 {
        8 * u64::from(self.words * self.copies) * u64::from(self.stride)
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.planes) * self.plane_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::profiles::NVIDIA;
    use crate::scatter::Sizes;
    use crate::{Dtype, Options};

    #[test]
    fn the_largest_term_of_every_row_fits_a_word() {
        for values in [Dtype::F16, Dtype::Bf16, Dtype::F32, Dtype::F64] {
            for rows in (0..28).flat_map(|bits| [1 << bits, (1 << bits) + 1]) {
                let job = Job::whole(Sizes::new(values, rows, 100), &Options::new()).unwrap();
                let ring = Ring::new(&job, &Tuning::new(&NVIDIA)).unwrap();
                let lowest = (1 - (2_i128 << values.fraction())) << (ring.band - 1);
                let in_upper_word = lowest >> (32 * (ring.words - 1));
                assert!(i64::try_from(in_upper_word * rows as i128).is_ok(), "{rows} of {values}");
            }
        }
    }
}
