//! An accumulator that takes slices.

use std::marker::PhantomData;

use super::Target;
use super::input::{self, largest_magnitude};
use crate::accumulator::{Kind, Layout};
use crate::{
    BufferAccumulator, Dtype, Engine, Gpu, Index, Method, Op, Options, OutOfRange, Outcome, Output, Result, Span,
    State, Status, Value, cpu,
};

/// Bytes of input sent to the GPU at a time.
pub(super) const UPLOAD_BYTES: u64 = 64 << 20;

impl Target<'_> {
    /// Has `record` write the result on the GPU, and reads it back.
    pub(super) async fn fill(
        &mut self,
        gpu: &Gpu,
        options: &Options,
        record: impl FnOnce(&mut wgpu::CommandEncoder, Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let cells = self.bytes.len() / self.dtype.size();
        let result = if self.onto {
            gpu.storage_with("accrue result", self.bytes)?
        } else {
            gpu.storage("accrue result", self.bytes.len() as u64)?
        };
        let positions = gpu.storage("accrue positions", size_of_val(self.positions) as u64)?;
        let output = Output {
            values: Span::new(&result, self.dtype, cells),
            positions: options.positions.then(|| Span::of::<u32>(&positions, cells)),
            onto: self.onto,
        };
        gpu.submit(|encoder| record(encoder, output)).await?;
        gpu.read_into(&result, 0, self.bytes).await?;
        gpu.read_into(&positions, 0, bytemuck::cast_slice_mut(self.positions)).await
    }
}

/// An accumulator on either kind of engine, with its types erased.
#[derive(Debug)]
pub(super) enum Store {
    Cpu(State),
    Gpu(Gpu, Box<BufferAccumulator>),
}

impl Store {
    pub fn new(engine: &Engine, dtype: Dtype, bins: usize, options: &Options) -> Result<Self> {
        Ok(match engine.gpu() {
            None => Self::Cpu(State::new(dtype, bins, options)?),
            Some(gpu) => Self::Gpu(gpu.clone(), Box::new(BufferAccumulator::new(gpu, dtype, bins, options)?)),
        })
    }

    pub async fn add(&mut self, indices: &[u32], dtype: Dtype, values: &[u8], options: &Options) -> Result<()> {
        let (gpu, accumulator) = match self {
            Self::Cpu(state) => {
                state.check_room(indices.len() as u64)?;
                return cpu::add_rows(state, indices, values);
            }
            Self::Gpu(gpu, accumulator) => (gpu, accumulator),
        };
        let row_bytes = if options.op == Op::Count { 0 } else { options.width * dtype.size() };
        let upload_bytes = UPLOAD_BYTES.min(gpu.device().limits().max_buffer_size) as usize;
        let batch_rows = (upload_bytes / (4 + row_bytes)).max(1);
        for (indices, first_row) in indices.chunks(batch_rows).zip((0..).step_by(batch_rows)) {
            let values = &values[first_row * row_bytes..][..indices.len() * row_bytes];
            let (index_buffer, value_buffer) = (gpu.upload(indices)?, gpu.storage_with("accrue values", values)?);
            let index_span = Span::of::<u32>(&index_buffer, indices.len());
            let value_span = Span::new(&value_buffer, dtype, values.len() / dtype.size());
            gpu.submit(|encoder| accumulator.record_add(encoder, index_span, value_span)).await?;
            // Waiting frees this batch's buffers before the next are made.
            accumulator.status_async().await?.without_read().check(OutOfRange::Drop)?;
        }
        Ok(())
    }

    pub async fn read(&self, mut target: Target<'_>, options: &Options) -> Result<Status> {
        let (gpu, accumulator) = match self {
            Self::Cpu(state) => return target.resolve(state, options),
            Self::Gpu(gpu, accumulator) => (gpu, accumulator),
        };
        if target.bytes.len().max(size_of_val(target.positions)) as u64 > gpu.device().limits().max_buffer_size {
            return target.resolve(&accumulator.state_async().await?, options);
        }
        target.fill(gpu, options, |encoder, output| accumulator.record_read(encoder, output)).await?;
        accumulator.status_async().await
    }
}

impl Target<'_> {
    fn resolve(self, state: &State, options: &Options) -> Result<Status> {
        let finish = state.layout.finish(self.dtype, self.onto, options.wrapping)?;
        Ok(cpu::resolve(state, finish, self.bytes, self.positions))
    }
}

/// Takes any number of batches of `T`, and can be read at any time. The bits do not depend on how
/// the data was cut into batches. [`Engine::accumulator`] makes one.
///
/// ```
/// let engine = accrue::Engine::new()?;
/// let mut total = engine.accumulator::<f32>(1, &accrue::Options::new())?;
/// total.add(&[0, 0], &[1e8, 3.0])?;
/// total.add(&[0, 0], &[-1e8, 2.0])?;
/// assert_eq!(total.read::<f32>()?.values, [5.0]);
/// # Ok::<(), accrue::Error>(())
/// ```
#[derive(Debug)]
pub struct Accumulator<T> {
    store: Store,
    options: Options,
    bins: usize,
    rows: u64,
    /// The rows dropped, counted on the host so that positions do not stop at 2^32.
    strays: Status,
    values: PhantomData<T>,
}

impl<T: Value> Accumulator<T> {
    pub(super) fn new(engine: &Engine, bins: usize, options: &Options) -> Result<Self> {
        let store = Store::new(engine, T::DTYPE, bins, options)?;
        Ok(Self { store, options: *options, bins, rows: 0, strays: Status::default(), values: PhantomData })
    }

    /// Adds a batch. One with a wrong length, an index out of range or a value that fixed point cannot
    /// hold is refused whole, and the error's position counts from the first batch. After an error of
    /// the device, part of it may have been added.
    pub async fn add_async(&mut self, indices: &[impl Index], values: &[T]) -> Result<()> {
        let (indices, strays) = input::narrow(indices, values.len(), self.bins, &self.options)?;
        let mut batch_strays = Status::default();
        batch_strays.append(&strays, self.rows);
        batch_strays.check(self.options.out_of_range)?;
        let values = bytemuck::cast_slice(values);
        let layout = Layout::new(T::DTYPE, &self.options, Layout::ENDLESS)?;
        if let (Kind::Fixed { .. }, Method::Fixed(fixed)) = (layout.kind, self.options.method) {
            fixed.admit(largest_magnitude(&indices, T::DTYPE, values, self.bins))?;
        }
        self.store.add(&indices, T::DTYPE, values, &self.options).await?;
        self.strays.append(&strays, self.rows);
        self.rows += indices.len() as u64;
        Ok(())
    }

    /// The result so far, of type `R`.
    pub async fn read_async<R: Value>(&mut self) -> Result<Outcome<R>> {
        self.finish(None).await
    }

    /// The result so far, with each of `initial` as one more term. The accumulator stays as it is.
    pub async fn read_onto_async<R: Value>(&mut self, initial: &[R]) -> Result<Outcome<R>> {
        self.finish(Some(initial)).await
    }

    /// Exclusive, because a read resets the overflow that another would be about to look at.
    async fn finish<R: Value>(&mut self, initial: Option<&[R]>) -> Result<Outcome<R>> {
        let mut outcome = Outcome::blank(self.options.cells(self.bins as u64)?, initial, &self.options)?;
        let status = self.store.read(outcome.target(initial.is_some()), &self.options).await?;
        status.check(self.options.out_of_range)?;
        Ok(Outcome { status: status.with_dropped_of(&self.strays), ..outcome })
    }

    /// The unrounded state, to save or to merge elsewhere.
    pub async fn state_async(&self) -> Result<State> {
        let mut state = match &self.store {
            Store::Cpu(state) => state.clone(),
            Store::Gpu(_, accumulator) => accumulator.state_async().await?,
        };
        state.status = state.status.with_dropped_of(&self.strays);
        Ok(state)
    }

    /// Adds `other` as [`State::merge`] does. It is refused if it met a value that it could not hold,
    /// or dropped rows although this accumulator may not.
    pub async fn merge_async(&mut self, other: &State) -> Result<()> {
        other.status.check(self.options.out_of_range)?;
        match &mut self.store {
            Store::Cpu(state) => state.merge(other)?,
            Store::Gpu(_, accumulator) => accumulator.merge_async(other).await?,
        }
        self.strays.append(&other.status, self.rows);
        self.rows += other.rows;
        Ok(())
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl<T: Value> Accumulator<T> {
    /// [`Accumulator::add_async`], blocking.
    pub fn add(&mut self, indices: &[impl Index], values: &[T]) -> Result<()> {
        pollster::block_on(self.add_async(indices, values))
    }

    /// [`Accumulator::read_async`], blocking.
    pub fn read<R: Value>(&mut self) -> Result<Outcome<R>> {
        pollster::block_on(self.read_async())
    }

    /// [`Accumulator::read_onto_async`], blocking.
    pub fn read_onto<R: Value>(&mut self, initial: &[R]) -> Result<Outcome<R>> {
        pollster::block_on(self.read_onto_async(initial))
    }

    /// [`Accumulator::state_async`], blocking.
    pub fn state(&self) -> Result<State> {
        pollster::block_on(self.state_async())
    }

    /// [`Accumulator::merge_async`], blocking.
    pub fn merge(&mut self, other: &State) -> Result<()> {
        pollster::block_on(self.merge_async(other))
    }
}
