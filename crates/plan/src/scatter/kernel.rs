//! Assembles a kernel from the parts that routes share. A kernel declares only what it uses, so that
//! jobs which differ elsewhere share its pipeline.

use super::job::Job;
use super::shape::Shape;
use super::tuning::{Group, MANY_VALUES};
use crate::accumulator::LayoutShaders;
use crate::plan::Program;
use crate::shader::{File, Source, wgsl};
use crate::state::{Finish, Kind, Layout};
use crate::{Dtype, Op};

/// What kernels that read only indices are told about the values.
const INDICES_ONLY: Layout = Layout {
    kind: Kind::Exact,
    op: Op::Count,
    ddof: 0,
    values: Dtype::U32,
    unit: 0,
    limbs: 1,
    flagged: false,
    truncated: false,
    native: false,
};

/// How a kernel sums in workgroup memory.
pub struct Local {
    /// Whether the first window is guessed from a sample, or is the whole range.
    pub guesses: bool,
    /// A slot has at most 2^`copy_bits` copies.
    pub copy_bits: u32,
    /// None if it never writes results.
    pub finish: Option<Finish>,
    /// Whether most slots stay empty, and then give zero.
    pub sparse: bool,
}

pub struct Kernel<'a> {
    pub job: &'a Job,
    pub layout: Layout,
    pub group: Group,
    pub source: Source,
}

impl<'a> Kernel<'a> {
    fn of(job: &'a Job, group: Group, layout: Layout, width: u32, binary_step: bool) -> Self {
        let mut kernel = Self { job, layout, group, source: Source::default() };
        layout.declare(&mut kernel.source, binary_step);
        kernel.number("THREADS", group.threads).number("WIDTH", width);
        kernel
    }

    pub fn new(job: &'a Job, group: Group) -> Self {
        Self::of(job, group, job.layout, job.width, job.step.mantissa <= 1)
    }

    /// A kernel that sees each row as a single value, which it never reads.
    pub fn for_indices(job: &'a Job, group: Group) -> Self {
        Self::of(job, group, INDICES_ONLY, 1, true)
    }

    /// A kernel that moves the values as they are. It knows their format only if it `samples` them.
    pub fn for_moving(job: &'a Job, group: Group, samples: bool) -> Self {
        let values = match job.layout.values.bits() {
            _ if samples => job.layout.values,
            16 => Dtype::F16,
            32 => Dtype::F32,
            _ => Dtype::F64,
        };
        let op = if job.reads_values() { Op::Sum } else { Op::Count };
        Self::of(job, group, Layout { op, values, ..INDICES_ONLY }, job.width, true)
    }

    pub fn with(&mut self, files: &[File]) -> &mut Self {
        self.source.include(files);
        self
    }

    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.source.constant(name, value);
        self
    }

    pub fn number(&mut self, name: &str, value: u32) -> &mut Self {
        self.source.number(name, value);
        self
    }

    /// Ends with the files that define `run`.
    pub fn program(&mut self, label: &'static str, files: &[File]) -> Program {
        Program::new(label, std::mem::take(&mut self.with(files).source))
    }

    pub fn input_types(&mut self) -> &mut Self {
        let (wide_index, reads_values) = (self.job.index.bits() == 64, self.layout.op != Op::Count);
        self.number("PADDING", if reads_values { self.job.padding } else { 0 });
        self.flag("WIDE_INDEX", wide_index).flag("READS_VALUES", reads_values)
    }

    /// `load_index` and `load_value`.
    pub fn input(&mut self) -> &mut Self {
        self.input_types().with(wgsl!["scatter/input"])
    }

    /// The same, and whether they are loaded four at a time: if that is `wanted`, and they are aligned.
    pub fn input_in_quads(&mut self, shape: &Shape, wanted: bool) -> &mut Self {
        let job = self.job;
        let aligned = shape.has_aligned_indices(job) && shape.has_aligned_values(job);
        let values = wanted && aligned && self.layout.values.bits() == 32;
        self.input().flag("VALUE_QUADS", values).flag("INDEX_QUADS", values && job.width == 1 && job.index.bits() == 32)
    }

    /// `walk_span`, in which an invocation takes this many quads in a row.
    pub fn walk(&mut self, shape: &Shape, adjacent_quads: u32) -> &mut Self {
        // Without quads, a kernel that was compiled ahead of time serves every offset.
        let wanted = self.job.width == 1 || self.job.elements() >= MANY_VALUES;
        self.input_in_quads(shape, wanted).number("ADJACENT", adjacent_quads).with(wgsl!["scatter/walk"])
    }

    /// `accrue_step`, the step of fixed point.
    fn step(&mut self) -> &mut Self {
        self.with(if self.job.step_from_data() { wgsl!["scatter/surveyed_step"] } else { wgsl!["scatter/stated_step"] })
    }

    /// `tables`, for a kernel that needs them only for a step from the data.
    pub fn surveyed_tables(&mut self) -> &mut Self {
        self.with(if self.job.step_from_data() { wgsl!["scatter/known_tables"] } else { &[] })
    }

    /// `accrue_store`, into the accumulator.
    pub fn adding(&mut self) -> &mut Self {
        self.layout.include_adding(&mut self.source);
        self.step().with(wgsl!["scatter/accumulator"])
    }

    /// `accrue_store_digits`, for exact sums.
    pub fn adding_digits(&mut self) -> &mut Self {
        self.with(if self.layout.wide() { wgsl!["accumulate/limbs/four64"] } else { wgsl!["accumulate/limbs/four32"] })
    }

    /// `offer`, which turns quads into terms.
    pub fn merging(&mut self, merges: bool) -> &mut Self {
        self.adding().flag("MERGES", merges).with(wgsl!["scatter/merge"])
    }

    /// `sum_slots`, with the group's words as accumulators. Merging pays there for floats, where a hot slot would
    /// mean retries.
    pub fn local(&mut self, local: Local) -> &mut Self {
        let (layout, floats) = (self.layout, self.layout.kind == Kind::Float);
        let placeholder = Finish { result: layout.op.result_type(layout.values), onto: false, wrapping: false };
        layout.include_local(&mut self.source, self.group.words);
        self.merging(floats)
            .output(local.finish.unwrap_or(placeholder), false)
            .flag("GUESSES", local.guesses)
            .number("MOST_COPY_BITS", local.copy_bits)
            .flag("SPARSE", local.sparse)
            .with(wgsl!["scatter/local/deposit"])
            .with(if floats { wgsl!["scatter/local/trade"] } else { wgsl!["scatter/local/finish_four"] });
        if layout.flagged {
            self.adding_digits().with(wgsl!["scatter/local/lean_add", "scatter/local/lean_flush"])
        } else {
            self.with(wgsl!["scatter/local/whole_window"])
        }
    }

    /// `finish_cell`, reading limbs that are 64 bits wide or 32.
    pub fn output(&mut self, finish: Finish, wide_reads: bool) -> &mut Self {
        self.layout.include_result(&mut self.source, finish, wide_reads);
        let halves = finish.result.bits() == 16;
        self.with(if halves { wgsl!["scatter/output_halves"] } else { wgsl!["scatter/output_words"] })
            .with(wgsl!["scatter/output"])
    }

    /// The kernel that rounds the accumulator. `files` say which cells it holds.
    pub fn resolve(&mut self, files: &[File]) -> Option<Program> {
        let Self { job, layout, .. } = *self;
        self.step()
            .output(job.finish?, layout.wide())
            .flag("WRITES_POSITIONS", layout.has_positions())
            .flag("CONSUMES", job.kept.is_none());
        Some(self.program("resolve", files))
    }

    pub fn resolve_every_cell(&mut self) -> Option<Program> {
        self.surveyed_tables().resolve(wgsl!["scatter/every_cell"])
    }
}
