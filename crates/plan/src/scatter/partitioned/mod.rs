//! The partitioned route cuts the bins into ranges that fit workgroup memory, and sums each range there. Each tile
//! of the input is sorted by partition first, unless its indices are local. So it trades an atomic add in global
//! memory for a streaming pass, and wins on all but small inputs. docs/architecture.md has a picture.

mod geometry;
mod kernels;
mod memory;
mod passes;
mod tables;
mod tuning;

use tuning::LEAST_GROUP;

use super::job::Job;
use super::route::Way;
use super::tuning::Tuning;
use crate::plan::Draft;
use crate::{Result, Route};

pub const PARTITIONED: Way = Way {
    route: Route::Partitioned,
    takes: |_, device| device.roomy.threads >= LEAST_GROUP.threads && device.roomy.words >= LEAST_GROUP.words,
    wins: |job, _| job.elements() >= tuning::LEAST_VALUES.into() || !job.has_cheap_accumulator(),
    draft,
};

fn draft(job: &Job, device: &Tuning, room: u64) -> Result<Draft> {
    let job = &job.with_float_atomics(&device.device);
    let (shape, split) = memory::fit(job, device, room)?;
    Ok(passes::list(job, device, shape, &split))
}
