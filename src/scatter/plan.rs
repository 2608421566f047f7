//! The planner: sizes and capabilities in, a route and its chunks and slabs out. It touches no GPU.

use super::job::Job;
use super::partition::{Partitioning, SURVEY_WORDS};
use super::passes::{self, Pass};
use super::tuning::{CHUNK_ELEMENTS, DIRECT_ELEMENTS, SMALL_ACCUMULATOR_BYTES, Tuning, WORKGROUP_BLOCKS};
use crate::accumulator::Kind;
use crate::error::{check_limit, invalid};
use crate::{Error, Result, Route};

/// More pairs of a chunk and a slab than this would take minutes just to record.
const MOST_ROUNDS: u64 = 8192;

/// How many times over a forced workgroup route may read its input.
const MOST_FORCED_BLOCKS: u64 = 256;

/// Sizes in bytes of the scratch buffers: tables, accumulator, and records of the two splits.
pub type ScratchSizes = [u64; 4];

/// How a job is cut up and run.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub job: Job,
    pub tuning: Tuning,
    pub route: Route,
    pub partitioning: Option<Partitioning>,
    pub slab_bins: u32,
    pub chunk_rows: u32,
    /// Bins that the accumulator has room for.
    pub stored_bins: u32,
}

#[derive(Debug)]
pub struct Plan {
    pub shape: Shape,
    pub passes: Vec<Pass>,
}

impl Plan {
    pub fn new(job: &Job, limits: &wgpu::Limits, features: wgpu::Features) -> Result<Self> {
        let tuning = Tuning::new(limits);
        most_slab_bins(job, &tuning)?;
        let route = choose_route(job, &tuning)?;
        match Self::within_budget(job, &tuning, features, route) {
            Err(_) if job.options.route != route && route == Route::Partitioned => {
                Self::within_budget(job, &tuning, features, Route::Merged)
            }
            outcome => outcome,
        }
    }

    fn within_budget(job: &Job, tuning: &Tuning, features: wgpu::Features, route: Route) -> Result<Self> {
        // Tables and parameters are small but depend on the plan, so their room is found by trying.
        let mut room = job.budget;
        loop {
            let shape = shape(job, tuning, features, route, room)?;
            let plan = Self { passes: passes::list(&shape), shape };
            match plan.scratch_bytes().checked_sub(job.budget) {
                None | Some(0) => return Ok(plan),
                Some(_) if room == 0 => return Err(Error::ScratchLimit { limit: job.budget }),
                Some(excess) => room = room.saturating_sub(excess.max(room / 32)),
            }
        }
    }

    pub fn params_bytes(&self) -> u64 {
        self.passes.len() as u64 * self.shape.tuning.params_stride
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.shape.scratch().iter().sum::<u64>() + self.params_bytes()
    }
}

impl Shape {
    pub fn scratch(&self) -> ScratchSizes {
        let (rows, bins) = (self.chunk_rows, self.slab_bins);
        let table_words = self.partitioning.map_or(SURVEY_WORDS, |split| split.table_words(rows, bins, &self.tuning));
        let [first, second] = self.partitioning.map_or([0; 2], |split| split.record_bytes(bins, &self.tuning));
        let stored_bins = if self.job.kept_slab_bins.is_some() { 0 } else { u64::from(self.stored_bins) };
        let rows = u64::from(rows);
        [4 * u64::from(table_words), stored_bins * self.job.bin_bytes(), rows * first, rows * second]
            .map(|bytes| bytes.max(16))
    }

    /// Whether the limbs in workgroup memory cover only the range that the values have.
    pub fn surveyed(&self) -> bool {
        match self.partitioning {
            Some(partitioning) => partitioning.surveyed,
            None => self.route == Route::Workgroup && workgroup_survey(&self.job, &self.tuning),
        }
    }

    /// Whether a sample of the indices may choose merging instead of partitioning.
    pub fn sampled(&self) -> bool {
        let job = &self.job;
        job.options.route == Route::Auto && job.width == 1 && self.partitioning.is_some_and(|split| !split.pooled)
    }

    /// Cells that a workgroup of the workgroup route expects to hold at once.
    pub fn workgroup_slots(&self) -> u32 {
        workgroup_slots(&self.job, &self.tuning)
    }
}

fn workgroup_survey(job: &Job, tuning: &Tuning) -> bool {
    job.layout.flagged && job.cells() > tuning.slots(job.layout.local_planes()).into()
}

fn workgroup_slots(job: &Job, tuning: &Tuning) -> u32 {
    let layout = &job.layout;
    tuning.slots(if workgroup_survey(job, tuning) { layout.usual_planes() } else { layout.local_planes() })
}

fn choose_route(job: &Job, tuning: &Tuning) -> Result<Route> {
    let blocks = job.cells().div_ceil(workgroup_slots(job, tuning).into());
    let large = job.elements() >= tuning.partition_elements;
    let cheap_accumulator =
        job.kept_slab_bins.is_some() || job.cells() * job.layout.cell_bytes() <= SMALL_ACCUMULATOR_BYTES;
    Ok(match job.options.route {
        Route::Workgroup if blocks > MOST_FORCED_BLOCKS => {
            return invalid(format!("{} bins are too many for the workgroup route; let the route be chosen", job.bins));
        }
        Route::Auto if job.elements() <= DIRECT_ELEMENTS && cheap_accumulator => Route::Direct,
        Route::Auto if blocks <= 1 && !workgroup_survey(job, tuning) => Route::Workgroup,
        Route::Auto if blocks <= WORKGROUP_BLOCKS && large => Route::Workgroup,
        Route::Auto if cheap_accumulator && !large => Route::Merged,
        Route::Auto => Route::Partitioned,
        forced => forced,
    })
}

/// The most bins in a slab, whatever the memory.
pub fn most_slab_bins(job: &Job, tuning: &Tuning) -> Result<u64> {
    // No result is wider than 8 bytes, so a kept accumulator's slabs suit any that is asked for later.
    let bin_bytes = job.bin_bytes().max(8 * u64::from(job.width));
    check_limit("one bin's accumulator, in bytes,", bin_bytes, tuning.span_bytes())?;
    Ok(tuning.span_bytes() / bin_bytes)
}

/// The size of the fewest equal shares of `total` that are at most `most`.
fn even_share(total: u32, most: u64, multiple: u64) -> u32 {
    let total = u64::from(total).max(1);
    if total <= most || most < multiple {
        return total.min(most) as u32;
    }
    total.div_ceil(total.div_ceil(most / multiple * multiple)).next_multiple_of(multiple) as u32
}

fn most_chunk_rows(job: &Job, tuning: &Tuning) -> u64 {
    (tuning.span_bytes() / job.row_bytes().max(job.index.bytes())).min(CHUNK_ELEMENTS / u64::from(job.width))
}

/// Partitioning with no accumulator for all bins. It needs all rows in one chunk, and wins when
/// the partitions are mostly too small to be cut into pieces.
fn pooled(job: &Job, tuning: &Tuning, mut split: Partitioning, room: u64) -> Option<Shape> {
    let result_bytes = job.finish?.result.bytes() * u64::from(job.width);
    let slab_bins = even_share(job.bins, split.most_slab_bins(tuning).min(tuning.span_bytes() / result_bytes), 1);
    let records = split.record_bytes(slab_bins, tuning).map(|bytes| bytes * u64::from(job.rows));
    let one_chunk = u64::from(job.rows) <= most_chunk_rows(job, tuning) && records[0] <= tuning.binding;
    if !one_chunk || job.layout.rounds() > 1 || job.kept_slab_bins.is_some() {
        return None;
    }
    let pool_room = room.checked_sub(records[0] + records[1])?.min(tuning.binding);
    let dense_bytes = u64::from(job.bins) * job.bin_bytes();
    if split.pool_bins(job.rows, slab_bins) >= job.bins.into() && dense_bytes <= pool_room {
        return None;
    }
    while split.pool_bins(job.rows, slab_bins) * job.bin_bytes() > pool_room {
        split.piece_rows =
            Some(split.piece_rows + split.piece_rows.div_ceil(4)).filter(|&rows| rows <= split.most_piece_rows)?;
    }
    Some(Shape {
        job: *job,
        tuning: *tuning,
        route: Route::Partitioned,
        partitioning: Some(Partitioning { pooled: true, ..split }),
        slab_bins,
        chunk_rows: job.rows.max(1),
        stored_bins: split.pool_bins(job.rows, slab_bins) as u32,
    })
}

/// Any route into an accumulator for a slab of the bins.
fn dense(job: &Job, tuning: &Tuning, route: Route, partitioning: Option<Partitioning>, room: u64) -> Result<Shape> {
    let too_little = Error::ScratchLimit { limit: job.budget };
    let mut most_bins = most_slab_bins(job, tuning)?;
    let mut most_rows = most_chunk_rows(job, tuning);
    // Each slab reads all the input again, while a chunk only costs a flush: slabs get more.
    let slab_room = if partitioning.is_some() { room / 4 * 3 } else { room };
    most_bins = most_bins.min(partitioning.map_or(u64::MAX, |split| split.most_slab_bins(tuning)));
    let slab_bins =
        job.kept_slab_bins.unwrap_or_else(|| even_share(job.bins, most_bins.min(slab_room / job.bin_bytes()), 1));
    if let Some(split) = partitioning {
        if u64::from(slab_bins) > most_bins {
            return invalid("this accumulator has too many bins for the partitioned route; let the route be chosen");
        }
        let stored = if job.kept_slab_bins.is_some() { 0 } else { u64::from(slab_bins) * job.bin_bytes() };
        let [first, second] = split.record_bytes(slab_bins, tuning);
        most_rows = most_rows.min(tuning.binding / first).min((room - stored) / (first + second));
    }
    // Chunks of whole quads keep 16-byte loads aligned.
    let chunk_rows = even_share(job.rows, most_rows, 4);
    if slab_bins == 0 || chunk_rows == 0 {
        return Err(too_little);
    }
    let rounds = u64::from(job.bins.div_ceil(slab_bins)) * u64::from(job.rows.div_ceil(chunk_rows).max(1));
    if rounds > MOST_ROUNDS && job.options.scratch_limit.is_some() {
        return Err(too_little);
    }
    check_limit("the number of passes that this device's bindings force", rounds, MOST_ROUNDS)?;
    Ok(Shape { job: *job, tuning: *tuning, route, partitioning, slab_bins, chunk_rows, stored_bins: slab_bins })
}

fn shape(job: &Job, tuning: &Tuning, features: wgpu::Features, route: Route, room: u64) -> Result<Shape> {
    let native = Job { layout: job.layout.with_features(features, job.options.method), ..*job };
    let job = if job.layout.kind == Kind::Float { &native } else { job };
    if route == Route::Partitioned {
        let split = Partitioning::new(job, tuning);
        return pooled(job, tuning, split, room).map_or_else(|| dense(job, tuning, route, Some(split), room), Ok);
    }
    // Wide limbs halve the atomic adds in global memory, but are not worth another slab.
    let wide_bytes = u64::from(job.bins) * native.bin_bytes();
    let widens =
        route != Route::Workgroup && job.kept_slab_bins.is_none() && wide_bytes <= room.min(tuning.span_bytes());
    dense(if widens && super::knob("WIDE", 1) == 1 { &native } else { job }, tuning, route, None, room)
}
