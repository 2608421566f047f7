//! `accrue scatter`: reduces the rows of one .npy file into bins, by the indices in another.

use std::ops::Range;
use std::path::PathBuf;

use accrue::half::f16;
use accrue::{Dtype, Engine, Error, Fixed, Method, Op, Options, Outcome, State, Value};
use anyhow::{Result, anyhow, ensure};

use crate::flags::{BinFlags, MethodFlags};
use crate::input::{self, Indices, with_type};
use crate::npy::Reader;
use crate::results::{ResultFlags, Results, Totals};
use crate::state_file::Form;
use crate::way::Way;
use crate::{device, terminal};

/// Bytes of input held at a time while streaming.
const BATCH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, clap::ValueEnum)]
enum OpName {
    Sum,
    Mean,
    Min,
    Max,
    Count,
}

#[derive(clap::Args)]
pub struct Args {
    /// The bin of each row: integers of shape (n,)
    #[arg(value_name = "INDEX.npy")]
    index: PathBuf,

    /// Numbers of shape (n,) or (n, ...); a count needs none
    #[arg(value_name = "VALUES.npy")]
    values: Option<PathBuf>,

    /// How the values of a bin are combined
    #[arg(long, value_enum, default_value = "sum", ignore_case = true)]
    op: OpName,

    #[command(flatten)]
    bins: BinFlags,

    #[command(flatten)]
    method: MethodFlags,

    #[command(flatten)]
    result: ResultFlags,
}

pub fn run(args: &Args, adapter: Option<&str>) -> Result<()> {
    let op = match args.op {
        OpName::Sum => Op::Sum,
        OpName::Mean => Op::Mean,
        OpName::Min => Op::Min,
        OpName::Max => Op::Max,
        OpName::Count => Op::Count,
    };
    let mut method = args.method.method()?;
    ensure!(args.values.is_some() || op == Op::Count, "VALUES.npy is missing; only --op count works without it");
    let inputs: Vec<_> = [&args.index].into_iter().chain(&args.values).map(PathBuf::as_path).collect();
    let files = args.result.open(&inputs)?;
    let indices = Indices::open(&args.index)?;
    let values = args.values.as_ref().map(|path| indices.open_values(path)).transpose()?.filter(|_| op != Op::Count);
    let form = values
        .as_ref()
        .map_or(Form::COUNT, |file| Form { element: file.element(), row_shape: file.row_shape().to_vec() });
    let engine = device::engine(adapter)?;

    let (dtype, width, out_of_range) = (form.element.dtype(), form.width(), args.bins.out_of_range());
    let bins = indices.survey(args.bins.bins.or(files.initial_bins()), width, out_of_range)?;
    let finds_step = args.method.step.is_none() && op == Op::Sum && dtype.is_float();
    if let (Method::Fixed(fixed), Some(values), true) = (method, &values, finds_step) {
        method = Method::Fixed(with_step_for(fixed, &indices, values, bins)?);
        if args.result.save_state.is_some() {
            terminal::note("this step suits these values alone; give every part the same --step to merge them");
        }
    }
    let options = Options::new()
        .op(op)
        .method(method)
        .width(width)
        .out_of_range(out_of_range)
        .wrapping(args.result.wrapping)
        .positions(args.result.positions.is_some());
    let results = files.prepare(form, op, &options, bins)?;

    let row_bytes = 4 + values.as_ref().map_or(0, |_| width * dtype.size());
    let mut job = Job { engine, indices, values, bins, options, row_bytes };
    let way = Way::choose(
        (job.indices.rows() as u64).saturating_mul(row_bytes as u64),
        options.accumulator_bytes(dtype, bins)?,
        args.result.save_state.is_some(),
        method,
    );
    if way == Way::StreamedOnTwin {
        log::info!("summing on the CPU twin, whose accumulator takes memory only for the range of the data");
        job.engine = Engine::cpu();
    }
    with_type!(dtype, T => if way == Way::AtOnce { job.at_once::<T>(&results) } else { job.streamed::<T>(&results) })
        .map_err(|error| job.explain(error))?;
    results.report_step(job.indices.rows() as u64);
    Ok(())
}

/// The step that the library would find if it saw all the values at once.
fn with_step_for(fixed: Fixed, indices: &Indices, values: &Reader, bins: usize) -> Result<Fixed> {
    let least_normal = match values.element().dtype() {
        Dtype::F16 => f16::MIN_POSITIVE.into(),
        Dtype::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    };
    Ok(fixed.bounds(input::largest_magnitude(indices, values, bins)?.max(least_normal), values.rows() as u64))
}

struct Job {
    engine: Engine,
    indices: Indices,
    /// None for a count.
    values: Option<Reader>,
    bins: usize,
    options: Options,
    row_bytes: usize,
}

struct Batch<'a, T> {
    job: &'a Job,
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Value> Totals for Batch<'_, T> {
    fn round<R: Value>(&mut self, initial: Option<&[R]>) -> accrue::Result<Outcome<R>> {
        let Job { engine, bins, options, .. } = self.job;
        match initial {
            Some(initial) => engine.scatter_onto(&self.indices, &self.values, initial, options),
            None => engine.scatter(&self.indices, &self.values, *bins, options),
        }
    }

    fn unrounded(&self) -> accrue::Result<State> {
        unreachable!("a run that saves its state is streamed")
    }
}

impl Job {
    fn read<T: Value>(&self, rows: Range<usize>) -> Result<Batch<'_, T>> {
        let values = self.values.as_ref().map(|file| input::read_values(file, rows.clone())).transpose()?;
        Ok(Batch { job: self, indices: self.indices.words(rows)?, values: values.unwrap_or_default() })
    }

    /// Memory follows the input, however many bins there are.
    fn at_once<T: Value>(&self, results: &Results) -> Result<()> {
        let _spinner = terminal::spinner("scattering");
        results.write(&mut self.read::<T>(0..self.indices.rows())?)
    }

    /// Memory follows the bins, however long the input is.
    fn streamed<T: Value>(&self, results: &Results) -> Result<()> {
        let mut totals = self.engine.accumulator::<T>(self.bins, &self.options)?;
        let (rows, batch_rows) = (self.indices.rows(), (BATCH_BYTES / self.row_bytes).max(1));
        let bar = terminal::progress("scattering", rows as u64);
        for first in (0..rows).step_by(batch_rows) {
            let batch = self.read::<T>(first..rows.min(first + batch_rows))?;
            totals.add(&batch.indices, &batch.values)?;
            bar.inc(batch.indices.len() as u64);
        }
        drop(bar);
        results.write(&mut totals)
    }

    /// Puts the library's errors in terms of files and flags. The GPU notes that a value was
    /// unusable but not which, so that takes another pass.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let find = |wanted: &dyn Fn(f64) -> bool| {
            let values = self.values.as_ref()?;
            let (position, value) = input::find_value(&self.indices, values, self.bins, wanted).ok()??;
            Some(format!("{values}: the value {value:e} at position {position}"))
        };
        let explained = match error.downcast_ref() {
            Some(Error::NonFinite { .. }) => {
                let found = find(&|value| !value.is_finite()).unwrap_or("an initial value".into());
                Some(anyhow!("{found} is not finite, which fixed point cannot hold; remove it, or use --method exact"))
            }
            Some(Error::ValueOutOfRange { .. }) => self.largest_value().and_then(|largest| find(&|value| value.abs() == largest)).map(|found| {
                anyhow!("overflow: {found} does not fit fixed point; use a larger --step, --fixed-bits 64, or --method exact")
            }),
            Some(Error::OutOfMemory) if self.engine.gpu().is_some() => {
                Some(anyhow!("out of memory for {} bins; use fewer, or --adapter cpu, which needs less", self.bins))
            }
            _ => None,
        };
        explained.unwrap_or(error)
    }

    fn largest_value(&self) -> Option<f64> {
        input::largest_magnitude(&self.indices, self.values.as_ref()?, self.bins).ok()
    }
}
