//! The workgroup route: each workgroup sums all bins in its own memory, and adds them to the
//! accumulator at the end. It wins on narrow rows whenever the bins fit, at about the cost of reading the input.

use super::grouped::GROUPED;
use super::job::Job;
use super::kernel::{Kernel, Local};
use super::lister::Lister;
use super::route::{Way, any_job};
use super::shape::Shape;
use super::tuning::{Group, MANY_VALUES, Tuning};
use crate::error::invalid;
use crate::plan::{Draft, Program};
use crate::shader::layouts::scatter_workgroup_block::Blocks;
use crate::shader::wgsl;
use crate::{Result, Route};

/// Reading the input twice still beats partitioning it.
const MOST_BLOCKS: u64 = 2;

/// Wider rows are faster by other routes than in the whole of CUDA's workgroup memory.
const MOST_VAST_WIDTH: u32 = 16;

/// Many floats in rows this wide are summed faster in registers.
const GROUPED_WIDTH: u32 = 64;

/// How many times over the input may be read when the route is forced.
const MOST_FORCED_BLOCKS: u64 = 256;

/// A lane for each copy of a slot.
const COPY_BITS: u32 = 5;

pub const WORKGROUP: Way = Way { route: Route::Workgroup, takes: any_job, wins, draft };

fn program(job: &Job, group: Group, shape: &Shape) -> Program {
    Kernel::new(job, group)
        .walk(shape, 1)
        .local(Local { guesses: job.layout.flagged, copy_bits: COPY_BITS, finish: None, sparse: false })
        .surveyed_tables()
        .program("workgroup", wgsl!["scatter/workgroup/add"])
}

fn blocks_in(job: &Job, group: Group) -> u64 {
    job.cells().div_ceil(group.sweep_slots(job.layout.usual_planes()).into())
}

/// Whether all cells fit, whatever the range of the values.
fn holds_all(job: &Job, group: Group) -> bool {
    job.cells() <= group.sweep_slots(job.layout.local_planes()).into()
}

fn group_for(job: &Job, tuning: &Tuning) -> Group {
    let [compact, roomy, vast] = [tuning.compact, tuning.roomy, tuning.vast].map(Group::less_notes);
    // Each workgroup flushes all its cells, which only a long job earns back.
    let is_long = job.elements() >= MANY_VALUES / u64::from(roomy.words) * u64::from(vast.words);
    if holds_all(job, compact) {
        compact
    } else if is_long && job.width <= MOST_VAST_WIDTH && blocks_in(job, roomy) > 1 {
        vast
    } else {
        roomy
    }
}

fn loses_to_grouping(job: &Job, tuning: &Tuning) -> bool {
    let is_large = job.width >= GROUPED_WIDTH && job.elements() >= 2 * MANY_VALUES;
    // Grouping lists the rows, which in little memory takes many chunks.
    job.layout.flagged && is_large && job.options.scratch_limit.is_none() && (GROUPED.takes)(job, tuning)
}

fn wins(job: &Job, tuning: &Tuning) -> bool {
    let group = group_for(job, tuning);
    let fits = holds_all(job, group) || (blocks_in(job, group) <= MOST_BLOCKS && job.elements() >= MANY_VALUES);
    fits && !loses_to_grouping(job, tuning)
}

/// Whether it wins with one reading of the input.
pub fn is_at_its_best(job: &Job, tuning: &Tuning) -> bool {
    wins(job, tuning) && blocks_in(job, group_for(job, tuning)) == 1
}

fn draft(job: &Job, tuning: &Tuning, room: u64) -> Result<Draft> {
    let group = group_for(job, tuning);
    if blocks_in(job, group) > MOST_FORCED_BLOCKS {
        return invalid(format!("{} bins are too many for the workgroup route; let the route be chosen", job.bins));
    }
    let job = &job.with_float_atomics(&tuning.device);
    let shape = Shape::dense(job, tuning, room)?;
    let add = program(job, group, &shape);
    Ok(Lister::new(job, tuning, shape).accumulate(|lister| {
        let cells = lister.params.slab_bins * job.width;
        let blocks = cells.div_ceil(group.sweep_slots(job.layout.usual_planes())).max(1);
        let block_cells = cells.div_ceil(blocks);
        let sweeps = block_cells.div_ceil(group.sweep_slots(job.layout.local_planes())).max(1);
        let items = lister.elements().saturating_mul(blocks);
        let least = tuning.share(items, block_cells, group).max(tuning.even_span(items, group)).max(group.words);
        lister.bind_constant("blocks", Blocks { cells: block_cells.max(1) });
        lister.walk(&add, lister.elements(), least..tuning.longest_span() / sweeps, blocks);
    }))
}
