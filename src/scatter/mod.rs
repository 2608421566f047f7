//! Scatter on the caller's buffers: a pure planner, and the recording of its passes.

mod job;
mod kept;
mod once;
mod partition;
mod passes;
mod plan;
mod programs;
mod reader;
mod recorder;
#[cfg(test)]
mod tests;
mod tuning;

pub use job::{Output, Sizes};
pub use kept::BufferAccumulator;
pub use once::Scatter;
pub(crate) use reader::Reader;
