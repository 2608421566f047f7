//! Slices in, vectors out, on a GPU or on the CPU twin.

mod batches;
mod input;
mod whole;

pub use batches::Accumulator;

use crate::error::check_length;
use crate::{Error, Gpu, Index, Options, Result, Status, Value};
use whole::Request;

/// A result, with what happened on the way to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome<R> {
    /// A row for each bin, one after another.
    pub values: Vec<R>,
    /// Under [`Options::positions`], the winner's row for each of `values`; otherwise empty.
    pub positions: Vec<u32>,
    /// How many rows were dropped, and the step of fixed point.
    pub status: Status,
}

impl<R: Value> Outcome<R> {
    /// Room for a result, holding the initial values or zeros.
    fn blank(cells: usize, initial: Option<&[R]>, options: &Options) -> Result<Self> {
        let mut values = crate::error::zeroed(cells)?;
        if let Some(initial) = initial {
            check_length("initial values", initial.len() as u64, cells as u64)?;
            values.copy_from_slice(initial);
        }
        let positions = crate::error::zeroed(if options.positions { cells } else { 0 })?;
        Ok(Self { values, positions, status: Status::default() })
    }

    fn target(&mut self, onto: bool) -> Target<'_> {
        Target {
            dtype: R::DTYPE,
            onto,
            bytes: bytemuck::cast_slice_mut(&mut self.values),
            positions: &mut self.positions,
        }
    }
}

/// Where a result goes, with its type erased so that the work is compiled once.
struct Target<'a> {
    dtype: crate::Dtype,
    onto: bool,
    bytes: &'a mut [u8],
    positions: &'a mut [u32],
}

/// Runs scatters on slices. Inputs and outputs past the device's limits are cut up as needed.
///
/// ```
/// use accrue::{Engine, Op, Options};
///
/// let engine = Engine::new()?;
/// let forces = [1.0_f32, 0.0, 0.0, 3.0, 2.0, 0.0];
/// let options = Options::new().width(3).op(Op::Mean);
/// let means = engine.scatter::<f64>(&[0, 0], &forces, 1, &options)?;
/// assert_eq!(means.values, [2.0, 1.0, 0.0]);
/// # Ok::<(), accrue::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    gpu: Option<Gpu>,
}

impl From<Gpu> for Engine {
    fn from(gpu: Gpu) -> Self {
        Self { gpu: Some(gpu) }
    }
}

impl Engine {
    /// Uses the GPU that [`Gpu::open_async`] picks, or the CPU twin if there is no adapter.
    ///
    /// Outside the browser, all engines made this way share one device, which stays open until the
    /// process ends. If it is lost, the next call opens another.
    pub async fn new_async() -> Result<Self> {
        #[cfg(not(target_arch = "wasm32"))]
        let opened = Gpu::shared();
        #[cfg(target_arch = "wasm32")]
        let opened = Gpu::open_async(None).await;
        match opened {
            Err(Error::NoAdapter) => {
                log::warn!("no GPU adapter was found; using the CPU twin");
                Ok(Self::cpu())
            }
            opened => opened.map(Self::from),
        }
    }

    /// Uses the CPU twin, which gives the same bits for every method but `float` and `cas`.
    pub fn cpu() -> Self {
        Self { gpu: None }
    }

    /// The GPU in use, or none for the CPU twin.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// The exact sum of the values that fall into each of `bins` bins.
    pub async fn scatter_add_async<T: Value>(
        &self,
        indices: &[impl Index],
        values: &[T],
        bins: usize,
    ) -> Result<Vec<T>> {
        Ok(self.scatter_async(indices, values, bins, &Options::new()).await?.values)
    }

    /// Reduces rows of `values` into `bins` rows of type `R`, which is the values' type or a wider one.
    pub async fn scatter_async<R: Value>(
        &self,
        indices: &[impl Index],
        values: &[impl Value],
        bins: usize,
        options: &Options,
    ) -> Result<Outcome<R>> {
        self.run(indices, values, bins, None, options).await
    }

    /// As [`Engine::scatter_async`], with each of `initial` as one more term of its bin.
    pub async fn scatter_onto_async<R: Value>(
        &self,
        indices: &[impl Index],
        values: &[impl Value],
        initial: &[R],
        options: &Options,
    ) -> Result<Outcome<R>> {
        self.run(indices, values, initial.len() / options.columns().max(1), Some(initial), options).await
    }

    async fn run<R: Value, T: Value>(
        &self,
        indices: &[impl Index],
        values: &[T],
        bins: usize,
        initial: Option<&[R]>,
        options: &Options,
    ) -> Result<Outcome<R>> {
        let cells = options.cells(bins as u64)?;
        let (indices, mut status) = input::narrow(indices, values.len(), bins, options)?;
        status.check(options.out_of_range)?;
        let mut outcome = Outcome::blank(cells, initial, options)?;
        let request = Request {
            indices: &indices,
            dtype: T::DTYPE,
            values: bytemuck::cast_slice(values),
            bins,
            options: *options,
        };
        status = request.run(self, outcome.target(initial.is_some())).await?.with_dropped_of(&status);
        status.check(options.out_of_range)?;
        Ok(Outcome { status, ..outcome })
    }

    /// An empty accumulator of `bins` bins for values of type `T`. Fixed point needs a step or
    /// bounds here.
    pub fn accumulator<T: Value>(&self, bins: usize, options: &Options) -> Result<Accumulator<T>> {
        Accumulator::new(self, bins, options)
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Engine {
    /// [`Engine::new_async`], blocking.
    pub fn new() -> Result<Self> {
        pollster::block_on(Self::new_async())
    }

    /// [`Engine::scatter_add_async`], blocking.
    pub fn scatter_add<T: Value>(&self, indices: &[impl Index], values: &[T], bins: usize) -> Result<Vec<T>> {
        pollster::block_on(self.scatter_add_async(indices, values, bins))
    }

    /// [`Engine::scatter_async`], blocking.
    pub fn scatter<R: Value>(
        &self,
        indices: &[impl Index],
        values: &[impl Value],
        bins: usize,
        options: &Options,
    ) -> Result<Outcome<R>> {
        pollster::block_on(self.scatter_async(indices, values, bins, options))
    }

    /// [`Engine::scatter_onto_async`], blocking.
    pub fn scatter_onto<R: Value>(
        &self,
        indices: &[impl Index],
        values: &[impl Value],
        initial: &[R],
        options: &Options,
    ) -> Result<Outcome<R>> {
        pollster::block_on(self.scatter_onto_async(indices, values, initial, options))
    }
}
