//! The tables of the grouped route, and how a job is cut to fit them.

use super::feed::Feed;
use super::lanes::Lanes;
use super::tuning;
use crate::error::check_limit;
use crate::scatter::job::Job;
use crate::scatter::shape::{Shape, even_share, most_chunk_rows, most_slab_bins, slab_bins};
use crate::scatter::tuning::Tuning;
use crate::{Error, Result};

const TASK_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Grouping {
    pub shape: Shape,
    /// Whether whole groups are finished in registers, so that only the others need an accumulator.
    pub pooled: bool,
    pub tasks: Tasks,
}

/// How the groups of a chunk are cut into tasks, and the most that can come of it.
#[derive(Clone, Copy, Debug)]
pub struct Tasks {
    pub whole_rows: u32,
    pub piece_rows: u32,
    pub short: u32,
    pub long: u32,
    pub pooled_bins: u32,
}

impl Tasks {
    /// With no more than `slots` groups cut into pieces, if the longest tasks allow.
    fn new(job: &Job, device: &Tuning, rows: u32, slots: u64) -> Self {
        let longest = if device.device.discrete { tuning::LONGEST_ROWS } else { tuning::LONGEST_ROWS / 4 };
        let within = |rows: u64| rows.clamp(tuning::SHORT_ROWS.into(), longest.into()) as u32;
        let lanes = u64::from(rows) * u64::from(Lanes::of(job).count);
        let piece_rows = within(lanes / tuning::BUSY_LANES).next_multiple_of(4);
        let whole_rows =
            piece_rows.max(if slots < job.bins.into() { within(u64::from(rows) / (slots + 1)) } else { 0 });
        let longer_than = |length: u32| job.bins.min(rows / (length + 1));
        let long = longer_than(tuning::SHORT_ROWS) + rows / piece_rows;
        Self { whole_rows, piece_rows, short: longer_than(0), long, pooled_bins: longer_than(whole_rows) }
    }

    pub fn bytes(&self) -> u64 {
        TASK_BYTES * (u64::from(self.short) + u64::from(self.long) + u64::from(self.pooled_bins))
    }
}

/// The bytes of scratch memory for a chunk's tables, if each of them and each input but the values fits a binding.
fn table_bytes(job: &Job, feed: &Feed, device: &Tuning, rows: u32) -> Result<u64> {
    let tasks = Tasks::new(job, device, rows, u64::MAX);
    let listing = feed.listing_of(rows, job.bins).bytes();
    let [rows, bins] = [rows, job.bins].map(u64::from);
    let weight_bytes = feed.weights.map_or(0, |_| job.layout.values.bytes());
    let widest = job.index.bytes().max(weight_bytes).max(feed.gather.map_or(0, |gather| gather.dtype.bytes()));
    let largest = tasks.bytes().max(listing).max(rows * widest);
    check_limit("the largest table of these groups, in bytes,", largest, device.device.span_bytes())?;
    check_limit(
        "the number of rows times their width",
        u64::from(tasks.long.max(tasks.short)) * u64::from(Lanes::of(job).count),
        1 << 31,
    )?;
    Ok(tasks.bytes() + if feed.listing.is_some() { 0 } else { listing + 4 * (rows + bins) })
}

/// With all rows at once, and a result of the values' own type.
fn pooled(job: &Job, feed: &Feed, tuning: &Tuning, room: u64) -> Option<Grouping> {
    let (device, lanes) = (&tuning.device, Lanes::of(job));
    job.finish.filter(|finish| finish.result == job.layout.values && job.kept.is_none())?;
    let pool_room = room.checked_sub(table_bytes(job, feed, tuning, job.rows).ok()?)?.min(device.binding);
    let most_pool = if feed.is_none() { tuning::POOL_BYTES } else { tuning::POOL_BYTES / 4 };
    let wanted = most_pool.max(tuning::POOL_BYTES_A_ROW * u64::from(job.rows));
    // The pool has room for whole lanes.
    let slot_cells = u64::from(lanes.columns * lanes.count);
    let tasks = Tasks::new(job, tuning, job.rows, wanted.min(pool_room) / (slot_cells * job.layout.cell_bytes()));
    let stored_bins = (u64::from(tasks.pooled_bins) * slot_cells).div_ceil(job.width.into());
    let sources = if feed.gathers() { feed.sources } else { job.rows };
    let most_result_bytes = device.span_bytes().min(4 * device.most_work());
    let slab_bins = even_share(job.bins, most_result_bytes / (u64::from(job.width) * job.layout.values.bytes()), 1);
    let shape = Shape { slab_bins, slabs_at_once: 1, chunk_rows: job.rows.max(1), stored_bins: stored_bins as u32 };
    let fits =
        sources <= bound_sources(job, tuning, sources) && stored_bins * job.bin_bytes() <= pool_room && slab_bins != 0;
    fits.then_some(Grouping { shape, pooled: true, tasks })
}

/// With an accumulator for whole slabs. Unless there is a feed it must hold them all, so that each chunk is
/// grouped only once.
fn dense(job: &Job, feed: &Feed, tuning: &Tuning, room: u64) -> Result<Grouping> {
    let no_room = || Error::ScratchLimit { limit: job.budget };
    let share = if feed.is_none() { u64::MAX } else { room / 2 };
    let slab_bins = slab_bins(job, tuning, most_slab_bins(job, tuning)?, share)?;
    let slab_bytes = u64::from(slab_bins) * job.bin_bytes();
    let slabs = u64::from(job.bins.div_ceil(slab_bins).max(1)).min(share / slab_bytes);
    let table_room = room.checked_sub(if job.kept.is_some() { 0 } else { slabs * slab_bytes }).ok_or_else(no_room)?;
    let room_left =
        |rows| table_bytes(job, feed, tuning, rows).and_then(|bytes| table_room.checked_sub(bytes).ok_or_else(no_room));
    let mut rows = job.rows;
    if !feed.gathers() {
        // A chunk's values fill both their bindings if its tables then fit, and otherwise one.
        let in_two = bound_sources(job, tuning, rows).min(tuning.device.most_work() as u32 / job.width).min(rows);
        rows = if room_left(in_two).is_ok() { in_two } else { most_chunk_rows(job, tuning).min(rows.into()) as u32 };
    }
    loop {
        let fits = room_left(rows);
        let least_rows = if feed.is_none() { job.bins } else { job.bins / 16 };
        if fits.is_ok() || feed.listing.is_some() || rows / 2 < least_rows.max(1) {
            fits?;
            let shape = Shape::new(job, slab_bins, slabs as u32, rows.max(1).into())?;
            return Ok(Grouping { shape, pooled: false, tasks: Tasks::new(job, tuning, shape.chunk_rows, u64::MAX) });
        }
        rows /= 2;
    }
}

/// The bytes of values in the first of their two bindings.
pub fn early_bytes(tuning: &Tuning) -> u64 {
    tuning.device.binding / tuning.device.alignment * tuning.device.alignment
}

/// How many of the `sources` rows of values the two bindings hold at a time.
pub fn bound_sources(job: &Job, tuning: &Tuning, sources: u32) -> u32 {
    let (room, alignment) = (2 * early_bytes(tuning), tuning.device.alignment);
    let holds_all = job.arrays.values.offset % alignment + u64::from(sources) * job.row_bytes() <= room;
    // A later part may start anywhere.
    if holds_all { sources.max(1) } else { ((room - alignment) / job.row_bytes()) as u32 }
}

pub fn fit(job: &Job, feed: &Feed, tuning: &Tuning, room: u64) -> Result<Grouping> {
    check_limit("a row of values, in bytes,", job.row_bytes(), tuning.device.span_bytes())?;
    pooled(job, feed, tuning, room).map_or_else(|| dense(job, feed, tuning, room), Ok)
}
