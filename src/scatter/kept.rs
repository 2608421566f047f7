//! An accumulator on the GPU that outlives a call.

use super::job::{Job, Offsets, check_inputs};
use super::plan::{even_slab_bins, most_slab_bins};
use super::recorder::{Buffers, Recorder};
use super::tuning::Tuning;
use crate::error::{invalid, zeroed};
use crate::{Dtype, Gpu, Op, Options, Output, Result, Sizes, Span, State, Status};

/// Takes any number of batches from the caller's buffers, and can be read at any time. The bits do
/// not depend on how the data was cut into batches.
///
/// It holds the whole range of its type for every number of the result: 48 bytes for an exact sum
/// of `f32`, 276 for `f64`. Recording never submits or waits, and each batch allocates only a
/// few KiB of parameters.
///
/// ```
/// use accrue::{BufferAccumulator, Dtype, Gpu, Options, Output, Span};
///
/// let gpu = Gpu::open(None)?;
/// let mut total = BufferAccumulator::new(&gpu, Dtype::F32, 1, &Options::new())?;
/// let (indices, sum) = (gpu.upload(&[0_u32, 0])?, gpu.upload(&[0.0_f32])?);
///
/// let mut encoder = gpu.device().create_command_encoder(&Default::default());
/// for batch in [[1e8_f32, 3.0], [-1e8, 2.0]] {
///     let values = gpu.upload(&batch)?;
///     total.record_add(&mut encoder, Span::of::<u32>(&indices, 2), Span::of::<f32>(&values, 2))?;
/// }
/// total.record_read(&mut encoder, Output::overwrite(Span::of::<f32>(&sum, 1)))?;
/// gpu.queue().submit([encoder.finish()]);
/// assert_eq!(gpu.download::<f32>(Span::of::<f32>(&sum, 1))?, [5.0]);
/// # Ok::<(), accrue::Error>(())
/// ```
#[derive(Debug)]
pub struct BufferAccumulator {
    options: Options,
    /// The shape and the count of rows; its planes stay empty.
    outline: State,
    slab_bins: u32,
    slabs: Vec<wgpu::Buffer>,
    recorder: Recorder,
}

impl BufferAccumulator {
    /// An empty accumulator of `bins` bins for `values` of this type. Fixed point needs a step or
    /// bounds here.
    pub fn new(gpu: &Gpu, values: Dtype, bins: usize, options: &Options) -> Result<Self> {
        let outline = State::new(values, bins, options)?;
        let job = Job::new(Sizes::new(values, 0, bins), options, outline.layout)?;
        let most_bins = most_slab_bins(&job, &Tuning::new(&gpu.device().limits()))?;
        let slab_bins = even_slab_bins(job.bins, most_bins);
        let slab = |_| gpu.storage("accrue accumulator", u64::from(slab_bins) * job.bin_bytes());
        let slabs = (0..job.bins.div_ceil(slab_bins).max(1)).map(slab).collect::<Result<_>>()?;
        Ok(Self { options: *options, outline, slab_bins, slabs, recorder: Recorder::new(gpu)? })
    }

    fn job(&self, sizes: Sizes) -> Result<Job> {
        Ok(Job { kept_slab_bins: Some(self.slab_bins), ..Job::new(sizes, &self.options, self.outline.layout)? })
    }

    /// Records the adding of a batch, with the arguments of [`Scatter::record`](crate::Scatter::record).
    /// Batches count their rows in the order in which they were recorded.
    pub fn record_add(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        indices: Span<'_>,
        values: Span<'_>,
    ) -> Result<()> {
        let dtype = self.outline.dtype();
        if values.dtype != dtype && self.options.op != Op::Count {
            return invalid(format!("this accumulator takes {dtype} values, and these are {}", values.dtype));
        }
        let rows = check_inputs(indices, values, &self.options)?;
        self.outline.check_room(rows)?;
        let sizes = Sizes { rows, ..Sizes::new(dtype, 0, self.outline.bins).index(indices.dtype) };
        let mut job = self.job(sizes)?;
        job.offsets = Offsets::of(Some([indices, values]), None);
        // Past 2^32 rows, only the status's first position is affected: it stays just below that.
        job.first_row = self.outline.rows.min((u32::MAX - job.rows).into()) as u32;
        self.recorder.record(encoder, &job, &Buffers::of(Some([indices, values]), None, &self.slabs))?;
        self.outline.rows += rows;
        Ok(())
    }

    /// Records the rounding of the totals so far into `output`. The accumulator stays as it is.
    pub fn record_read(&self, encoder: &mut wgpu::CommandEncoder, output: Output<'_>) -> Result<()> {
        output.check(&self.options, &[])?;
        let finish = self.outline.layout.finish(output.values.dtype, output.onto, self.options.wrapping)?;
        let job = self.job(Sizes::new(self.outline.dtype(), 0, self.outline.bins))?.reading(finish, output)?;
        // A total that overflowed at an earlier read may have come back into range.
        encoder.clear_buffer(&self.recorder.status, Status::READ_OFFSET, None);
        self.recorder.record(encoder, &job, &Buffers::of(None, Some(output), &self.slabs))
    }

    /// Records the emptying of the accumulator and its status.
    pub fn record_clear(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.slabs.iter().chain([&self.recorder.status]).for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        self.outline.rows = 0;
    }

    /// Waits for the work submitted so far, and reads what all batches and the last read noted.
    pub async fn status_async(&self) -> Result<Status> {
        Ok(Status { step: self.outline.status.step, ..self.recorder.read_status().await? })
    }

    /// The status on the GPU, to copy out with other results and decode by [`Status::from_words`].
    pub fn status_buffer(&self) -> &wgpu::Buffer {
        &self.recorder.status
    }

    fn slab_cells(&self) -> usize {
        self.slab_bins as usize * self.outline.width
    }

    /// Waits for the work submitted so far, and reads the unrounded state.
    pub async fn state_async(&self) -> Result<State> {
        let mut state = self.outline.clone();
        state.status = self.status_async().await?.without_read();
        let stride = self.slab_cells();
        let mut words: Vec<u32> = zeroed(stride * state.layout.planes() as usize)?;
        for (slab, first_cell) in self.slabs.iter().zip((0..).step_by(stride)) {
            self.recorder.gpu.read_into(slab, 0, bytemuck::cast_slice_mut(&mut words)).await?;
            for (plane, words) in (0..).zip(words.chunks(stride)) {
                for (cell, &word) in (first_cell..).zip(words).filter(|(_, word)| **word != 0) {
                    state.planes.set(plane, cell, word)?;
                }
            }
        }
        Ok(state)
    }

    /// Adds `other` as [`State::merge`] does, after the work submitted so far. It reads the
    /// accumulator back and writes it again, so submit all that was recorded first.
    pub async fn merge_async(&mut self, other: &State) -> Result<()> {
        let mut state = self.state_async().await?;
        state.merge(other)?;
        let (gpu, stride) = (&self.recorder.gpu, self.slab_cells());
        gpu.submit(|_| {
            for plane in 0..state.layout.planes() {
                let offset = 4 * u64::from(plane) * stride as u64;
                for (slab, words) in self.slabs.iter().zip(state.planes.plane(plane).chunks(stride)) {
                    gpu.queue().write_buffer(slab, offset, bytemuck::cast_slice(words));
                }
            }
            gpu.queue().write_buffer(&self.recorder.status, 0, bytemuck::bytes_of(&state.status.to_words()));
            Ok(())
        })
        .await?;
        self.outline.rows = state.rows;
        Ok(())
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl BufferAccumulator {
    /// [`BufferAccumulator::status_async`], blocking.
    pub fn status(&self) -> Result<Status> {
        pollster::block_on(self.status_async())
    }

    /// [`BufferAccumulator::state_async`], blocking.
    pub fn state(&self) -> Result<State> {
        pollster::block_on(self.state_async())
    }

    /// [`BufferAccumulator::merge_async`], blocking.
    pub fn merge(&mut self, other: &State) -> Result<()> {
        pollster::block_on(self.merge_async(other))
    }
}
