//! The banded route adds each value straight to a 64-bit word that cannot overflow. That is about as fast as float
//! atomics, and so wins where partitioning is at its worst: on rows of 16 bytes into very many bins, and on a few
//! more bins than the workgroup route holds. It takes exact sums of floats, on devices with 64-bit atomics.
//!
//! It gives up if a bin is hot or the indices are local, and if the values span more than its planes hold.

mod passes;
mod ring;
mod tuning;

use ring::Ring;

use super::job::Job;
use super::route::Way;
use super::tuning::Tuning;
use super::workgroup;
use crate::plan::Draft;
use crate::{Error, Result, Route};

pub const BANDED: Way =
    Way { route: Route::Banded, takes: |job, device| Ring::new(job, device).is_some(), wins, draft };

fn wins(job: &Job, device: &Tuning) -> bool {
    let Some(ring) = Ring::new(job, device) else { return false };
    let is_long = job.elements() >= tuning::LEAST_VALUES.max(tuning::LEAST_VALUES_A_CELL * job.cells());
    match job.width * ring.words {
        1 => ring.slots != 0 && is_long && !workgroup::is_at_its_best(job, device),
        tuning::ROW_WORDS => job.cells() >= tuning::LEAST_CELLS && is_long,
        _ => false,
    }
}

fn draft(job: &Job, device: &Tuning, room: u64) -> Result<Draft> {
    let ring = Ring::new(job, device).and_then(|ring| ring.within(room.min(device.device.binding)));
    Ok(passes::list(job, device, &ring.ok_or(Error::ScratchLimit { limit: job.budget })?))
}
