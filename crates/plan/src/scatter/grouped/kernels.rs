//! The kernels of the grouped route.

use accrue_core::listing::Listing;

use super::feed::Feed;
use super::lanes::Lanes;
use super::tuning;
use crate::Dtype;
use crate::accumulator::LayoutShaders;
use crate::plan::Program;
use crate::scatter::job::Job;
use crate::scatter::kernel::Kernel;
use crate::scatter::tuning::{Group, Tuning};
use crate::shader::{File, wgsl};
use crate::state::Kind;

pub struct Kernels<'a> {
    pub job: &'a Job,
    pub feed: &'a Feed,
    pub device: &'a Tuning,
    /// That of a whole chunk.
    pub listing: Listing,
}

impl Kernels<'_> {
    fn skips_sorted(&self) -> bool {
        !self.feed.gathers()
    }

    fn declare_listing(&self, kernel: &mut Kernel<'_>) {
        kernel
            .number("ENTRY_WORDS", self.listing.entry_words())
            .flag("LISTS_SOURCES", self.listing.lists_sources)
            .flag("LISTS_ROWS", self.listing.lists_rows)
            .flag("SKIPS_SORTED", self.skips_sorted());
    }

    /// Rows for a workgroup of `rank` or `list`.
    pub fn tile_rows(&self) -> u32 {
        let threads = self.device.compact.threads;
        threads << (self.listing.rows / (tuning::RANKING_GROUPS * threads)).clamp(1, tuning::MOST_ROWS_EACH).ilog2()
    }

    /// A kernel that reads no values. `schedules` says whether it makes tasks, if it places groups.
    pub fn for_indices(&self, label: &'static str, files: &[File], schedules: bool) -> Program {
        let group = self.device.compact;
        let mut kernel = Kernel::for_indices(self.job, group);
        self.declare_listing(&mut kernel);
        kernel
            .flag("SCHEDULES", schedules)
            .flag("WIDE_SOURCE", self.feed.gather.is_some_and(|gather| gather.dtype.bits() == 64))
            .number("SHORT_ROWS", tuning::SHORT_ROWS)
            .number("ROWS_EACH", self.tile_rows() / group.threads)
            .number("SLOTS", tuning::COUNT_SLOTS.min(1 << (self.device.roomy.words / 2).ilog2()))
            .input()
            .program(label, files)
    }

    pub fn sum_threads(&self) -> u32 {
        self.device.compact.threads.min(tuning::SUM_THREADS)
    }

    /// `load_weight` and `times`.
    fn weigh(&self, kernel: &mut Kernel<'_>, lanes: Lanes) {
        let (values, device) = (self.job.layout.values, &self.device.device);
        if self.feed.weights.is_none() {
            kernel.flag("WEIGHTED", false).with(wgsl!["scatter/grouped/weights/none"]);
            return;
        }
        kernel.source.alias("Weight", if values == Dtype::F64 { "vec2<u32>" } else { "u32" });
        kernel.source.alias("Floats", if lanes.columns == 4 { "vec4<f32>" } else { "f32" });
        kernel
            .flag("WEIGHTED", true)
            .with(if device.int64 { wgsl!["density/wide64"] } else { wgsl!["density/wide32"] })
            .with(wgsl!["scatter/grouped/weights/load"])
            .with(match (values, device.exact_products) {
                (Dtype::F64, _) => wgsl!["scatter/grouped/weights/doubles"],
                (Dtype::F32, true) => wgsl!["scatter/grouped/weights/native"],
                _ => wgsl!["scatter/grouped/weights/floats"],
            });
    }

    /// `reduce`, for sums and means of floats of at most 32 bits.
    fn sum_floats(&self, kernel: &mut Kernel<'_>, lanes: Lanes) {
        let values = self.job.layout.values;
        let ((reach, slack), floor) = (tuning::narrow_window(values), tuning::narrow_floor(values));
        kernel
            .adding_digits()
            .number("NARROW_FLOOR", floor)
            .number("SLACK", slack)
            .with(wgsl!["scatter/grouped/reduce/floats"]);
        if self.device.device.int64 && floor != 0 {
            kernel.source.alias("NarrowSums", if lanes.columns == 4 { "vec4<i64>" } else { "i64" });
            kernel.with(wgsl!["scatter/grouped/reduce/narrow64"]);
        } else {
            kernel.number("NARROW_REACH", reach).with(wgsl!["scatter/grouped/reduce/narrow32"]);
        }
    }

    /// `early_bytes` is 0 if the values fit one binding.
    pub fn sum(&self, pooled: bool, early_bytes: u64) -> Program {
        let Self { job, feed, device, .. } = *self;
        let (values, lanes) = (job.layout.values, Lanes::of(job));
        let mut kernel = Kernel::new(job, Group { threads: self.sum_threads(), ..device.compact });
        kernel.source.dtype("accrue_RESULT", values);
        job.layout.include_adding(&mut kernel.source);
        lanes.declare(&mut kernel);
        self.declare_listing(&mut kernel);
        self.weigh(&mut kernel, lanes);
        kernel
            .flag("accrue_ONTO", pooled && job.finish.is_some_and(|finish| finish.onto))
            .flag("POOLED", pooled)
            .flag("GATHERS", feed.gathers())
            .flag("EXTREME", job.layout.kind == Kind::Extreme)
            .number("STRIDE", job.width + job.padding)
            .number("EMPTY_LANES_EACH", tuning::EMPTY_LANES_EACH)
            .number("EARLY_UNITS", (early_bytes / lanes.unit_bytes()) as u32)
            .with(wgsl!["scatter/accumulator"])
            .with(&lanes.files())
            .with(if pooled { wgsl!["scatter/grouped/pool"] } else { wgsl!["scatter/grouped/no_pool"] });
        match (job.layout.kind, values) {
            (Kind::Extreme, _) => _ = kernel.with(wgsl!["scatter/grouped/reduce/extremes"]),
            (_, Dtype::F64) => _ = kernel.with(wgsl!["scatter/grouped/reduce/doubles"]),
            _ => self.sum_floats(&mut kernel, lanes),
        }
        kernel.program("sum", wgsl!["scatter/grouped/sum"])
    }

    pub fn resolve(&self, pooled: bool) -> Option<Program> {
        let mut kernel = Kernel::new(self.job, self.device.compact);
        if !pooled {
            return kernel.resolve_every_cell();
        }
        Lanes::of(self.job).declare(&mut kernel);
        kernel.resolve(wgsl!["scatter/grouped/resolve"])
    }
}
