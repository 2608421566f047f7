//! Lists the dispatches of a planned job.

use std::ops::Range;

use super::partition::{Partitioning, SURVEY_WORDS};
use super::plan::Shape;
use super::tuning::{CACHED_SPAN, INVOCATION_VALUES};
use crate::{Dtype, Route, gpu};

/// `Params` of shaders/scatter/pass.wgsl, which explains the members.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Params {
    pub rows: u32,
    pub first_row: u32,
    pub index_skip: u32,
    pub value_skip: u32,
    pub result_skip: u32,
    pub position_skip: u32,
    pub bins: u32,
    pub first_bin: u32,
    pub slab_bins: u32,
    pub stride: u32,
    pub span: u32,
    pub counts_dropped: u32,
    pub key_round: u32,
    pub step_mantissa: u32,
    pub step_exponent: i32,
    pub part_bits: u32,
    pub child_bits: u32,
    pub parts: u32,
    pub whole_rows: u32,
    pub piece_limit: u32,
    pub clear_start: u32,
    pub clear_end: u32,
    pub sampled: u32,
    pub two: u32,
    pub first_part: u32,
}

/// The kernels. Each is a file under shaders/scatter/.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Prepare,
    Survey,
    Sample,
    Direct,
    Workgroup,
    Cached { merges: bool },
    Count,
    Place,
    Split { into_children: bool },
    Gather,
    Resolve,
}

/// The bytes of the caller's buffers that a pass binds.
#[derive(Clone, Debug, Default)]
pub struct Windows {
    pub index: Range<u64>,
    pub values: Range<u64>,
    pub result: Range<u64>,
    pub positions: Range<u64>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub stage: Stage,
    /// Workgroups, and blocks of them.
    pub grid: [u32; 2],
    pub params: Params,
    pub slab: usize,
    pub windows: Windows,
}

/// Walks the slabs and chunks, keeping the parameters of the current pair.
struct Lister<'a> {
    shape: &'a Shape,
    params: Params,
    slab: usize,
    windows: Windows,
    passes: Vec<Pass>,
}

impl Lister<'_> {
    fn window(&self, offset: u64, dtype: Dtype, first: u64, count: u64) -> (Range<u64>, u32) {
        gpu::window(self.shape.tuning.alignment, offset, dtype, first..first + count)
    }

    /// Enters the bins of all of `slabs`, for the passes that partition the input.
    fn enter_slabs(&mut self, slabs: &Range<u32>) {
        let Shape { job, slab_bins, partitioning, .. } = self.shape;
        self.params.first_bin = slabs.start * slab_bins;
        self.params.slab_bins = (job.bins - self.params.first_bin).min(self.shape.bins_at_once());
        self.params.counts_dropped = u32::from(slabs.start == 0);
        self.params.parts = partitioning.map_or(0, |split| split.parts(self.params.slab_bins));
    }

    fn enter_slab(&mut self, slab: u32) {
        let Shape { job, slab_bins, slabs_at_once, .. } = self.shape;
        let first_bin = slab * slab_bins;
        let bins = (job.bins - first_bin).min(*slab_bins);
        let (first, count) = (u64::from(first_bin * job.width), u64::from(bins * job.width));
        if let Some(finish) = job.finish {
            (self.windows.result, self.params.result_skip) =
                self.window(job.offsets.result, finish.result, first, count);
        }
        if job.finish.is_some() && job.layout.has_positions() {
            (self.windows.positions, self.params.position_skip) =
                self.window(job.offsets.positions, Dtype::U32, first, count);
        }
        self.slab = if job.kept_slab_bins.is_some() { slab } else { slab % slabs_at_once } as usize;
        self.params.first_bin = first_bin;
        self.params.slab_bins = bins;
        self.params.first_part = (slab % slabs_at_once * slab_bins) >> self.params.part_bits;
    }

    fn enter_chunk(&mut self, chunk: u32) {
        let Shape { job, chunk_rows, .. } = self.shape;
        let first = chunk * chunk_rows;
        let rows = (job.rows - first).min(*chunk_rows);
        self.params.rows = rows;
        self.params.first_row = job.first_row + first;
        let (first, rows, width) = (u64::from(first), u64::from(rows), u64::from(job.width));
        (self.windows.index, self.params.index_skip) = self.window(job.offsets.index, job.index, first, rows);
        if job.reads_values() {
            (self.windows.values, self.params.value_skip) =
                self.window(job.offsets.values, job.layout.values, first * width, rows * width);
        }
    }

    fn push(&mut self, stage: Stage, grid: [u32; 2], params: Params) {
        if grid[0] != 0 {
            self.passes.push(Pass { stage, grid, params, slab: self.slab, windows: self.windows.clone() });
        }
    }

    fn elements(&self) -> u32 {
        self.params.rows * self.shape.job.width
    }

    /// A kernel that walks `elements`, giving each workgroup a number of them within `span`.
    fn walk(&mut self, stage: Stage, elements: u32, span: Range<u32>, blocks: u32) {
        let span = self.shape.tuning.span(elements, span.start, span.end);
        self.push(stage, [elements.div_ceil(span), blocks], Params { span, ..self.params });
    }

    fn longest_span(&self) -> u32 {
        INVOCATION_VALUES * self.shape.tuning.compact.threads
    }

    fn prepare(&mut self, words: Range<u32>, sampled: bool) {
        let groups = (words.end - words.start).div_ceil(self.shape.tuning.compact.threads).max(1);
        let params = Params { clear_start: words.start, clear_end: words.end, sampled: sampled.into(), ..self.params };
        self.push(Stage::Prepare, [groups, 1], params);
    }

    /// Finds the range of all values before anything is added.
    fn survey(&mut self) {
        self.params.slab_bins = self.shape.job.bins;
        self.prepare(0..SURVEY_WORDS, false);
        for chunk in 0..self.shape.job.rows.div_ceil(self.shape.chunk_rows) {
            self.enter_chunk(chunk);
            self.walk(Stage::Survey, self.elements(), 0..self.longest_span(), 1);
        }
    }

    fn workgroup(&mut self) {
        let (job, group) = (&self.shape.job, self.shape.group(Stage::Workgroup));
        let cells = self.params.slab_bins * job.width;
        let blocks = cells.div_ceil(self.shape.workgroup_slots()).max(1);
        let block_cells = cells.div_ceil(blocks);
        let sweeps = block_cells.div_ceil(group.slots(job.layout.local_planes())).max(1);
        let (tuning, items) = (&self.shape.tuning, self.elements().saturating_mul(blocks));
        let least = tuning.share(items, block_cells, group).max(tuning.even_span(items, group)).max(group.words);
        if self.shape.surveyed() {
            self.push(Stage::Sample, [1, 1], self.params);
        }
        self.walk(Stage::Workgroup, self.elements(), least..self.longest_span() / sweeps, blocks);
    }

    fn cached(&mut self, merges: bool) {
        self.walk(Stage::Cached { merges }, self.elements(), CACHED_SPAN, 1);
    }

    fn partition(&mut self, split: &Partitioning, clears_survey: bool) {
        let (counters, params) = (2 * self.shape.group(Stage::Count).words, self.params);
        self.prepare(if clears_survey { 0 } else { SURVEY_WORDS }..SURVEY_WORDS + params.parts, self.shape.sampled());
        // With no bins there is still a block, to count the indices that are out of range.
        let blocks = params.parts.div_ceil(counters).max(1);
        // The counters have 16 bits.
        let longest = (1 << 16) - 4 * self.shape.tuning.compact.threads;
        self.walk(Stage::Count, params.rows, (4 * counters.min(params.parts)).max(longest / 4)..longest, blocks);
        self.push(Stage::Place, [params.parts.div_ceil(1 << params.child_bits), 1], params);
        let tiles = params.rows.div_ceil(split.split_threads * split.records_each);
        self.push(Stage::Split { into_children: false }, [tiles, 1], params);
        if params.child_bits != 0 {
            self.push(Stage::Split { into_children: true }, [tiles, 1], params);
        }
    }

    fn add_to_slab(&mut self) {
        let shape = self.shape;
        let counts_dropped = self.params.counts_dropped;
        for round in 0..shape.job.layout.rounds() {
            self.params.key_round = round;
            self.params.counts_dropped = counts_dropped & u32::from(round == 0);
            if let Some(split) = &shape.partitioning {
                let groups = split.parts(self.params.slab_bins) + self.params.piece_limit;
                self.push(Stage::Gather, [groups, shape.job.width.div_ceil(split.columns)], self.params);
            }
            match shape.route {
                Route::Direct => self.walk(Stage::Direct, self.elements(), 0..16 * shape.tuning.compact.threads, 1),
                Route::Workgroup => self.workgroup(),
                Route::Partitioned if !shape.sampled() => {}
                route => self.cached(route != Route::Cached),
            }
        }
        self.params.counts_dropped = counts_dropped;
    }
}

pub fn list(shape: &Shape) -> Vec<Pass> {
    let Shape { job, tuning, partitioning, .. } = shape;
    let mut params = Params {
        bins: job.bins,
        stride: shape.stored_bins * job.width,
        step_mantissa: job.step.mantissa,
        step_exponent: job.step.exponent,
        sampled: shape.sampled().into(),
        two: 2,
        ..Params::default()
    };
    if let Some(split) = partitioning {
        let cut = split.cut(shape.chunk_rows, shape.bins_at_once());
        (params.whole_rows, params.span, params.piece_limit) = (cut.whole_rows, cut.piece_rows, cut.piece_limit);
        params.part_bits = split.part_bits;
        params.child_bits = split.child_bits(shape.bins_at_once());
    }
    let mut lister = Lister { shape, params, slab: 0, windows: Windows::default(), passes: Vec::new() };

    let surveys_first = job.step_from_data() || partitioning.is_some_and(|split| split.surveyed && split.by_reference);
    if surveys_first {
        lister.survey();
    }
    // A pooled gather writes the results, so it must run even with no rows.
    let pooled = partitioning.is_some_and(|split| split.pooled);
    let chunks = job.rows.div_ceil(shape.chunk_rows).max(pooled.into());
    let all_slabs = job.bins.div_ceil(shape.slab_bins).max(1);
    for first in (0..all_slabs).step_by(shape.slabs_at_once as usize) {
        let slabs = first..all_slabs.min(first + shape.slabs_at_once);
        for chunk in 0..chunks {
            lister.enter_chunk(chunk);
            lister.enter_slabs(&slabs);
            if let Some(split) = partitioning {
                lister.partition(split, !surveys_first);
            }
            for slab in slabs.clone() {
                lister.enter_slab(slab);
                lister.add_to_slab();
            }
        }
        for slab in slabs.filter(|_| job.finish.is_some()) {
            lister.enter_slab(slab);
            let bins = if pooled { shape.stored_bins } else { lister.params.slab_bins };
            lister.push(Stage::Resolve, [(bins * job.width).div_ceil(tuning.compact.threads), 1], lister.params);
        }
    }
    lister.passes
}
