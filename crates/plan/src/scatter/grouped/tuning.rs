//! The plain numbers of the grouped route.

use crate::Dtype;

/// In narrower rows, listing a row costs more than the atomic adds that it saves.
pub const LEAST_WIDTH: u32 = 12;
/// Into an accumulator that is kept, partitioning has to flush all its slots, so grouping wins sooner.
pub const LEAST_KEPT_WIDTH: u32 = 9;
/// Fewer values do not earn back the dispatches.
pub const LEAST_VALUES: u64 = 1 << 18;

/// Bins that a workgroup counts in its own memory.
pub const COUNT_SLOTS: u32 = 1024;
/// The most rows for an invocation that ranks or lists. More make a hot bin's counter less busy.
pub const MOST_ROWS_EACH: u32 = 8;
/// Workgroups that rank, below which each takes fewer rows.
pub const RANKING_GROUPS: u32 = 512;

/// A task with more rows is long. It starts early, lest it keep a multiprocessor busy after the others have finished.
pub const SHORT_ROWS: u32 = 64;
/// Pieces grow with the job, as long as this many lanes are left to fill a large GPU.
pub const BUSY_LANES: u64 = 1 << 18;
/// The most rows in a task, whose sum the registers still hold. Adapters that may run on Mesa 22 take a quarter.
pub const LONGEST_ROWS: u32 = 4096;
/// Longer groups stay whole rather than need a larger pool than this. A job with a feed, which stores no row, gets a
/// quarter. A job with many rows gets more.
pub const POOL_BYTES: u64 = 64 << 20;
pub const POOL_BYTES_A_ROW: u64 = 8;

/// Invocations in a workgroup that sums. It ends with its longest task, so it is small.
pub const SUM_THREADS: u32 = 128;
/// This many workgroups share the short tasks, since starting one for each few would take longer than many tasks do.
pub const SUMMING_GROUPS: u32 = 16_384;
/// The most tasks for an invocation, which keeps it far below the turns after which Mesa 22 ends loops.
pub const MOST_TASKS_EACH: u32 = 16;
pub const MOST_LONG_TASKS_EACH: u32 = 2;
/// Lanes that an invocation looks at for bins with no rows.
pub const EMPTY_LANES_EACH: u32 = 16;
/// Workgroups that round the pool, which is mostly empty.
pub const RESOLVING_GROUPS: u32 = 256;

/// How many binades the first try's window reaches up without 64-bit integers, and how many lie above the first
/// rows. Short significands leave more of a register for that.
pub fn narrow_window(values: Dtype) -> (u32, u32) {
    match values {
        Dtype::Bf16 => (41, 14),
        Dtype::F16 => (31, 0),
        _ => (26, 4),
    }
}

/// The lowest binade of that window. A mean of the most rows is then still a normal number.
pub fn narrow_floor(values: Dtype) -> u32 {
    if values == Dtype::F16 { 0 } else { values.fraction() + LONGEST_ROWS.ilog2() + 1 }
}
