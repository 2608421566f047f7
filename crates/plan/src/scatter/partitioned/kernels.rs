//! The kernels of the partitioned route.

use super::geometry::Partitioning;
use super::tuning;
use crate::plan::Program;
use crate::scatter::job::Job;
use crate::scatter::kernel::{Kernel, Local};
use crate::scatter::shape::Shape;
use crate::scatter::tuning::{Group, Tuning};
use crate::shader::wgsl;
use crate::state::Kind;

pub struct Kernels {
    pub sort: Program,
    pub resort: Option<Program>,
    pub collect: Program,
    pub forget: Program,
    pub resolve: Option<Program>,
}

struct Parts<'a> {
    job: &'a Job,
    split: &'a Partitioning,
    sorts_twice: bool,
    packed_indices: bool,
    /// Whether indices and values can both be loaded 16 bytes at a time.
    packed: bool,
}

impl<'a> Parts<'a> {
    fn with_tables(&self, mut kernel: Kernel<'a>) -> Kernel<'a> {
        kernel.number("TILE", self.split.tile).flag("SORTS_TWICE", self.sorts_twice);
        kernel
    }

    fn with_records(&self, kernel: Kernel<'a>) -> Kernel<'a> {
        let mut kernel = self.with_tables(kernel);
        kernel.number("WORDS", self.split.words).flag("BY_REFERENCE", self.split.by_reference).input_types();
        kernel.with(if self.sorts_twice {
            wgsl!["scatter/partitioned/long_keys"]
        } else {
            wgsl!["scatter/partitioned/short_keys"]
        });
        kernel
    }

    fn sorting(&self) -> Kernel<'a> {
        let Partitioning { sort_threads, tile, .. } = *self.split;
        let mut kernel = self.with_records(Kernel::for_moving(
            self.job,
            Group { threads: sort_threads, words: tile },
            self.job.layout.flagged,
        ));
        kernel.number("QUADS", tile / sort_threads / 4).number("COUNTERS", self.split.counters);
        kernel
    }

    fn sort(&self) -> Program {
        self.sorting()
            .flag("PACKED_INDICES", self.packed_indices)
            .flag("PACKED", self.packed)
            .flag("SAMPLES", self.job.layout.flagged)
            .number("MOST_PULLS", tuning::MOST_PULLS[usize::from(self.sorts_twice)])
            .program("sort", wgsl!["scatter/input", "scatter/partitioned/sort"])
    }

    fn collect(&self) -> Program {
        let (job, split) = (self.job, self.split);
        let finish = job.finish.filter(|_| split.pooled);
        let plain_sum = job.layout.kind == Kind::Exact && !job.layout.counted() && finish.is_some_and(|to| !to.onto);
        let sparse = plain_sum && tuning::SPARSE_CELLS * job.elements() <= job.cells() && split.columns == job.width;
        self.with_records(Kernel::new(job, split.collect))
            .local(Local { guesses: true, copy_bits: 0, finish, sparse })
            .number("COLUMNS", split.columns)
            .number("LIST_LENGTH", split.list_length)
            .flag("POOLED", split.pooled)
            .with(if self.packed {
                wgsl!["scatter/partitioned/pull_packed"]
            } else {
                wgsl!["scatter/input", "scatter/partitioned/pull_loose"]
            })
            .with(if split.by_reference {
                wgsl!["scatter/partitioned/referred"]
            } else {
                wgsl!["scatter/partitioned/carried"]
            })
            .program("collect", wgsl!["scatter/partitioned/collect"])
    }
}

impl Kernels {
    pub fn new(job: &Job, device: &Tuning, shape: &Shape, split: &Partitioning) -> Self {
        let sorts_twice = split.sorts_twice(shape.bins_at_once(job));
        let packed_indices = shape.has_aligned_indices(job);
        let packed = packed_indices && shape.has_aligned_values(job) && !split.by_reference;
        let parts = Parts { job, split, sorts_twice, packed_indices, packed };
        let resolve = if split.pooled {
            parts.with_tables(Kernel::new(job, device.compact)).resolve(wgsl!["scatter/partitioned/pool"])
        } else {
            Kernel::new(job, device.compact).resolve_every_cell()
        };
        Self {
            sort: parts.sort(),
            resort: sorts_twice.then(|| parts.sorting().program("resort", wgsl!["scatter/partitioned/resort"])),
            collect: parts.collect(),
            forget: parts
                .with_tables(Kernel::for_indices(job, device.compact))
                .program("forget", wgsl!["scatter/partitioned/forget"]),
            resolve,
        }
    }
}
