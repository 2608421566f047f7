//! The plain numbers that the planner works with. docs/architecture.md gives the measurements
//! behind them.

use std::ops::Range;

use crate::gpu::{binding_alignment, largest_binding};

/// The most elements in one dispatch: well under a second on an integrated GPU, far from the two
/// after which Windows resets it.
pub const CHUNK_ELEMENTS: u64 = 1 << 28;
/// The most values that an invocation adds, over all sweeps. With its inner loops it then stays far
/// below the 65,535 turns after which Mesa 22 ends all loops.
pub const INVOCATION_VALUES: u32 = 2048;
/// Compact workgroups that fill a large GPU. wgpu does not tell the number of multiprocessors.
const GROUPS: u32 = 512;

/// Up to this many elements, setting up workgroup memory costs more than any contention.
pub const DIRECT_ELEMENTS: u64 = 256;
/// Reading the input twice into workgroup memory still beats partitioning it.
pub const WORKGROUP_BLOCKS: u64 = 2;
/// From this many elements on, partitioning pays for its extra dispatches.
pub const PARTITION_ELEMENTS: u64 = 1 << 22;
/// An accumulator this small costs less to read than those dispatches.
pub const SMALL_ACCUMULATOR_BYTES: u64 = 16 << 20;

/// Runs of equal indices this long make merging faster than partitioning.
pub const LONG_RUN: u32 = 8;
/// The most slots of the cache; more take longer to clear than they save.
pub const CACHE_SLOTS: u32 = 512;
/// Elements for a workgroup with a cache. More would cover more bins of sorted input than it has slots.
pub const CACHED_SPAN: Range<u32> = 4096..16_384;

/// Quads in a row for an invocation that merges floats: fewer lanes then share the bin of a run.
pub const FLOAT_ADJACENT_QUADS: u32 = 4;

/// Fewer partitions than this contend for their counters.
pub const LEAST_PARTS: u32 = 16;
/// Up to this many partitions, a short tile still gives long runs.
pub const NARROW_FAN_OUT: u32 = 64;
/// The most partitions that a split makes when there are two.
pub const TWO_LEVEL_FAN_OUT: u32 = 256;
/// Records that a split's tile should have at least, if the registers allow.
pub const SHORTEST_TILE: u32 = 4096;
/// Registers of a split's invocation for its records, each of which takes its words and one more.
pub const SPLIT_REGISTERS: u32 = 36;
/// A partition stands out if it exceeds the average by more than one part in this many.
pub const MARGIN: u32 = 4;
/// Floats are cheaper to flush, and slower to add where a partition has a hot bin.
pub const FLOAT_MARGIN: u32 = 16;
/// A partition that stands out is cut into pieces of a workgroup's even share over this.
pub const PIECES_IN_SHARE: u32 = 4;
/// Words between the cursors that every tile adds to.
pub const CURSOR_SPACING: u32 = 8;
/// With this many cells for each element, it pays to pick out the cells in use before rounding.
pub const SPARSE_CELLS: u64 = 4;
/// Columns of a wide row that one workgroup takes: 256 bytes of `f32`.
pub const BLOCK_COLUMNS: u32 = 64;

/// The size of a workgroup.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// Invocations, a power of two.
    pub threads: u32,
    /// Words of workgroup memory.
    pub words: u32,
}

impl Group {
    /// Cells that fit with this many planes, in whole rows of banks.
    pub fn slots(&self, planes: u32) -> u32 {
        let slots = self.words / planes;
        if slots > 32 { slots / 32 * 32 } else { slots }
    }
}

/// What depends on the device.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// A workgroup of which four fit a 64 KiB multiprocessor, so that their phases overlap.
    pub compact: Group,
    /// A workgroup that takes a multiprocessor for itself, for when more cells save a pass.
    pub roomy: Group,
    /// The most bytes in a binding.
    pub binding: u64,
    /// What the offset of a binding must be a multiple of.
    pub alignment: u64,
    /// How far apart the parameters of two passes are.
    pub params_stride: u64,
}

impl Tuning {
    pub fn new(limits: &wgpu::Limits) -> Self {
        let most_threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let group = |threads: u32, bytes: u32| Group {
            threads: 1 << most_threads.clamp(1, threads).ilog2(),
            words: limits.max_compute_workgroup_storage_size.min(bytes) / 4,
        };
        Self {
            compact: group(512, 15 << 10),
            roomy: group(1024, 48 << 10),
            binding: largest_binding(limits),
            alignment: binding_alignment(limits),
            params_stride: (size_of::<super::passes::Params>() as u64)
                .next_multiple_of(limits.min_uniform_buffer_offset_alignment.into()),
        }
    }

    /// The most bytes of a caller's buffer in one binding, wherever they start.
    pub fn span_bytes(&self) -> u64 {
        self.binding.saturating_sub(self.alignment)
    }

    /// How many of `items` a workgroup should take if it then has `flushed` of them to flush. More
    /// workgroups balance better, and fewer flush less.
    pub fn share(&self, items: u32, flushed: u32, group: Group) -> u32 {
        let one_wave = items.div_ceil(if group.threads > self.compact.threads { GROUPS / 4 } else { GROUPS });
        items.div_ceil(GROUPS).max(one_wave.min(64 * flushed)).max(8 * flushed)
    }

    /// The share of `items` that gives a grid of `group`s as many invocations as a grid of compact ones.
    pub fn even_span(&self, items: u32, group: Group) -> u32 {
        items.div_ceil(GROUPS * self.compact.threads / group.threads)
    }

    /// Elements for each workgroup of a kernel that walks the input.
    pub fn span(&self, elements: u32, least: u32, most: u32) -> u32 {
        elements.div_ceil(GROUPS).max(least).min(most).next_multiple_of(4 * self.compact.threads)
    }
}
