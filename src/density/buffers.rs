//! Densities on the caller's buffers.

use std::sync::Mutex;

use wgpu::BufferUsages;

use super::dispatches::{self, Role, Step, Tables};
use super::points::Inputs;
use super::scheme::{SCATTER, Scheme};
use super::{Grid, LeftOut};
use crate::error::check_length;
use crate::gpu::{Dispatch, lock, part_of};
use crate::{Dtype, Gpu, OutOfRange, Output, Result, Scatter, Sizes, Span};

/// Room for the parameters of a dispatch, in bytes.
const PARAMS_BYTES: u32 = 512;

/// Records densities into the caller's encoder, on the caller's buffers.
///
/// Recording never submits or waits. Pipelines and scratch memory are made at first use and kept,
/// so repeating a job allocates no GPU memory.
///
/// ```
/// use accrue::density::{Density, GridOptions, Kernel};
/// use accrue::{Gpu, Span};
///
/// let gpu = Gpu::open(None)?; // or Gpu::new(&device, &queue)
/// let points = gpu.upload(&[0.75_f32, 5.0])?;
/// let bins = gpu.upload(&[0.0_f32; 2])?;
/// let bins = Span::of::<f32>(&bins, 2);
///
/// let grid = GridOptions::new(&[2]).range(&[[0.0, 2.0]]).kernel(Kernel::Linear).build()?;
/// let density = Density::new(&gpu, &grid)?;
/// let mut encoder = gpu.device().create_command_encoder(&Default::default());
/// density.record(&mut encoder, Span::of::<f32>(&points, 2), None, bins)?;
/// gpu.queue().submit([encoder.finish()]);
///
/// assert_eq!(gpu.download::<f32>(bins)?, [0.75, 0.25]);
/// assert_eq!(density.left_out()?.outside, 1);
/// # Ok::<(), accrue::Error>(())
/// ```
#[derive(Debug)]
pub struct Density {
    gpu: Gpu,
    grid: Grid,
    stride: usize,
    scatter: Scatter,
    left_out: wgpu::Buffer,
    latest: Mutex<Option<Prepared>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Job {
    inputs: Inputs,
    result: Dtype,
    offsets: [u64; 3],
}

/// A job's steps and buffers. Tables and parameters are never rewritten, since earlier recordings
/// may not have run yet.
#[derive(Debug)]
struct Prepared {
    job: Job,
    scheme: Scheme,
    steps: Vec<Step>,
    params: wgpu::Buffer,
    params_stride: u64,
    buffers: Vec<(Role, wgpu::Buffer)>,
}

fn find(buffers: &[(Role, wgpu::Buffer)], role: Role) -> Option<&wgpu::Buffer> {
    buffers.iter().find(|(other, _)| *other == role).map(|(_, buffer)| buffer)
}

impl Density {
    /// A density on `grid`, for any number of points.
    pub fn new(gpu: &Gpu, grid: &Grid) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            grid: grid.clone(),
            stride: grid.shape().len(),
            scatter: Scatter::new(gpu, &SCATTER)?,
            left_out: gpu.storage("accrue points left out", 8)?,
            latest: Mutex::default(),
        })
    }

    /// Reads points that start `stride` numbers apart instead of packed ones: 4 for a WGSL
    /// `array<vec3<f32>>`, or the size of a struct that the position is a member of.
    #[must_use]
    pub fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Takes over the scratch buffers of `earlier` that are large enough.
    fn prepare(&self, job: Job, earlier: Option<Prepared>) -> Result<Prepared> {
        let (gpu, limits) = (&self.gpu, self.gpu.device().limits());
        let scheme = Scheme::new(&self.grid, job.inputs, job.result)?;
        let tables = Tables::new(&scheme);
        let steps = dispatches::list(&scheme, &tables, job.offsets, &limits)?;

        let params_stride = PARAMS_BYTES.next_multiple_of(limits.min_uniform_buffer_offset_alignment) as usize;
        let mut all_params = vec![0; steps.len() * params_stride];
        let (mut most_rows, mut most_sums) = (0, 0);
        for (step, place) in steps.iter().zip(all_params.chunks_mut(params_stride)) {
            match *step {
                Step::Dispatch { ref params, .. } => place[..params.len()].copy_from_slice(params),
                Step::Scatter { rows, into, bins } => {
                    most_rows = most_rows.max(rows);
                    most_sums = most_sums.max(if into == Role::Sums { bins } else { 0 });
                }
            }
        }

        let mut needed = vec![
            (Role::Indices, 4 * most_rows),
            (Role::Shares, job.inputs.shares().bytes() * most_rows),
            (Role::Sums, job.result.bytes() * most_sums),
        ];
        let unblurred = |number| (Role::Unblurred(number), job.result.bytes() * scheme.cells());
        needed.extend((0..scheme.blurs.len().min(2)).map(unblurred));
        let mut buffers = earlier.map_or(Vec::new(), |earlier| earlier.buffers);
        buffers.retain(|(role, buffer)| needed.iter().any(|&(other, bytes)| other == *role && buffer.size() >= bytes));
        for (role, bytes) in needed {
            if find(&buffers, role).is_none() {
                buffers.push((role, gpu.storage("accrue density scratch", bytes)?));
            }
        }
        buffers.push((Role::Tables, gpu.upload(&tables.words)?));
        let params = gpu.storage_with("accrue parameters", &all_params)?;
        Ok(Prepared { job, scheme, steps, params, params_stride: params_stride as u64, buffers })
    }

    /// Records the weight in each bin into `output`, laid out as by `numpy.histogramdd`.
    ///
    /// `coordinates` hold one point after another, and without `weights` each weighs 1. All three
    /// are `f32` or `f64`, and `f64` weights need an `f64` output. All buffers need `STORAGE` usage,
    /// and the output may not share one with an input.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        coordinates: Span<'_>,
        weights: Option<Span<'_>>,
        output: Span<'_>,
    ) -> Result<()> {
        let describe = |span: Span<'_>| (span.dtype, span.len);
        let inputs = Inputs::new([self.grid.shape().len(), self.stride], describe(coordinates), weights.map(describe))?;
        let spans = [coordinates, weights.unwrap_or(coordinates), output];
        for (span, what) in spans.iter().zip(["coordinates", "weights", "output"]) {
            span.check(what, BufferUsages::STORAGE)?;
        }
        output.check_apart("output", &spans[..2])?;
        check_length("output", output.len, self.grid.bins() as u64)?;

        let job = Job { inputs, result: output.dtype, offsets: spans.map(|span| span.offset) };
        let mut latest = lock(&self.latest);
        let prepared = match latest.take() {
            Some(prepared) if prepared.job == job => prepared,
            earlier => self.prepare(job, earlier)?,
        };
        self.record_steps(encoder, latest.insert(prepared), spans)
    }

    fn record_steps(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        prepared: &Prepared,
        spans: [Span<'_>; 3],
    ) -> Result<()> {
        let Prepared { job, scheme, steps, params, params_stride, buffers } = prepared;
        let buffer = |role| match role {
            Role::Coordinates => spans[0].buffer,
            Role::Weights => spans[1].buffer,
            Role::Output => spans[2].buffer,
            Role::LeftOut => &self.left_out,
            scratch => find(buffers, scratch).expect("`prepare` makes every scratch buffer"),
        };

        // All that can fail comes first, so that an error records nothing.
        let mut dispatches: Vec<Option<Dispatch>> = Vec::new();
        for (step, start) in steps.iter().zip((0..).step_by(*params_stride as usize)) {
            dispatches.push(match step {
                Step::Dispatch { stage, groups, params: own, bindings } => {
                    let buffer_at = |number: u32| match (number as usize).checked_sub(1).map(|at| &bindings[at]) {
                        None => part_of(params, start..start + own.len() as u64),
                        Some((role, bytes)) => part_of(buffer(*role), bytes.clone().unwrap_or(0..buffer(*role).size())),
                    };
                    let program = dispatches::program(scheme, *stage, self.gpu.device().features());
                    Some(self.gpu.bind(&program, [*groups, 1], buffer_at)?)
                }
                &Step::Scatter { rows, bins, .. } => {
                    let sizes = Sizes::new(job.inputs.shares(), rows as usize, bins as usize).result(job.result);
                    self.scatter.prepare(sizes).map(|()| None)?
                }
            });
        }

        encoder.clear_buffer(&self.left_out, 0, None);
        self.scatter.record_clear_status(encoder);
        for (step, dispatch) in steps.iter().zip(&dispatches) {
            let &Step::Scatter { rows, into, bins } = step else {
                self.gpu.record(encoder, dispatch.as_slice());
                continue;
            };
            let indices = Span::of::<u32>(buffer(Role::Indices), rows as usize);
            let shares = Span::new(buffer(Role::Shares), job.inputs.shares(), rows as usize);
            let sums = if into == Role::Output { spans[2] } else { Span::new(buffer(into), job.result, bins as usize) };
            self.scatter.record(encoder, indices, shares, Output::overwrite(sums))?;
        }
        Ok(())
    }

    /// Waits for the work submitted so far, and reads how many points its last density left out.
    pub async fn left_out_async(&self) -> Result<LeftOut> {
        self.scatter.status_async().await?.check(OutOfRange::Drop)?;
        let mut words = [0; 2];
        self.gpu.read_into(&self.left_out, 0, bytemuck::cast_slice_mut(&mut words)).await?;
        Ok(LeftOut::from_words(words))
    }

    /// [`Density::left_out_async`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn left_out(&self) -> Result<LeftOut> {
        pollster::block_on(self.left_out_async())
    }

    /// The two counts on the GPU, to copy out with other results and decode by [`LeftOut::from_words`].
    pub fn left_out_buffer(&self) -> &wgpu::Buffer {
        &self.left_out
    }
}
