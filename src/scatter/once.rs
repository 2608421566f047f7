//! A whole scatter on the caller's buffers.

use super::job::{Job, Offsets, check_inputs};
use super::recorder::{Buffers, Recorder};
use crate::{Gpu, Options, Output, Result, Sizes, Span, Status};

/// Records scatters into the caller's encoder, on the caller's buffers.
///
/// Recording never submits or waits. Pipelines and scratch memory are made at first use and kept,
/// so repeating a job allocates no GPU memory. What only the GPU can notice, such as an index out
/// of range, goes into a [`Status`] that stays until it is cleared.
///
/// ```
/// use accrue::{Gpu, Options, OutOfRange, Output, Scatter, Span};
///
/// let gpu = Gpu::open(None)?; // or Gpu::new(&device, &queue)
/// let indices = gpu.upload(&[1_u32, 0, 1])?;
/// let values = gpu.upload(&[0.5_f32, 2.0, 0.25])?;
/// let sums = gpu.upload(&[0.0_f32; 2])?;
/// let sums = Span::of::<f32>(&sums, 2);
///
/// let scatter = Scatter::new(&gpu, &Options::new())?;
/// let mut encoder = gpu.device().create_command_encoder(&Default::default());
/// scatter.record(&mut encoder, Span::of::<u32>(&indices, 3), Span::of::<f32>(&values, 3), Output::overwrite(sums))?;
/// gpu.queue().submit([encoder.finish()]);
///
/// scatter.status()?.check(OutOfRange::Error)?;
/// assert_eq!(gpu.download::<f32>(sums)?, [2.0, 0.75]);
/// # Ok::<(), accrue::Error>(())
/// ```
#[derive(Debug)]
pub struct Scatter {
    options: Options,
    recorder: Recorder,
}

impl Scatter {
    /// A scatter for any sizes and types, with these options.
    pub fn new(gpu: &Gpu, options: &Options) -> Result<Self> {
        options.cells(0)?;
        Ok(Self { options: *options, recorder: Recorder::new(gpu)? })
    }

    /// The scratch memory, in bytes, that a job of these sizes takes.
    pub fn scratch_bytes(&self, sizes: Sizes) -> Result<u64> {
        Ok(self.recorder.plan(&Job::whole(sizes, &self.options)?)?.scratch_bytes())
    }

    /// Compiles and allocates now what a job of these sizes would at its first recording.
    pub fn prepare(&self, sizes: Sizes) -> Result<()> {
        self.recorder.prepare(&self.recorder.plan(&Job::whole(sizes, &self.options)?)?)
    }

    /// Records the reduction of `values` by `indices` into `output`. On an error nothing is recorded.
    ///
    /// Indices are 32-bit or 64-bit integers. All buffers need `STORAGE` usage, and the output may
    /// not share one with an input. A count does not read `values`: pass the indices again.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        indices: Span<'_>,
        values: Span<'_>,
        output: Output<'_>,
    ) -> Result<()> {
        let sizes = Sizes {
            bins: output.check(&self.options, &[indices, values])?,
            rows: check_inputs(indices, values, &self.options)?,
            index: indices.dtype,
            values: values.dtype,
            result: Some(output.values.dtype),
            onto: output.onto,
        };
        let offsets = Offsets::of(Some([indices, values]), Some(output));
        let job = Job { offsets, ..Job::whole(sizes, &self.options)? };
        self.recorder.record(encoder, &job, &Buffers::of(Some([indices, values]), Some(output), &[]))
    }

    /// Waits for the work submitted so far, and reads what it noted since the status was cleared.
    pub async fn status_async(&self) -> Result<Status> {
        self.recorder.read_status().await
    }

    /// [`Scatter::status_async`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn status(&self) -> Result<Status> {
        pollster::block_on(self.status_async())
    }

    /// The status on the GPU, to copy out with other results and decode by [`Status::from_words`].
    pub fn status_buffer(&self) -> &wgpu::Buffer {
        &self.recorder.status
    }

    /// Records a reset of the status.
    pub fn record_clear_status(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.recorder.status, 0, None);
    }
}
