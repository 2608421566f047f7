//! What `scatter` and `merge` write: the result, the positions of winners, and the saved state.

mod format;

use std::path::{Path, PathBuf};

use accrue::{Accumulator, Engine, Error, NO_POSITION, Op, Options, Outcome, State, Value};
use anyhow::{Result, ensure};

use crate::input::with_type;
use crate::npy::{self, Element, Reader};
use crate::output::{OutputFile, Staged, check_array_name};
use crate::state_file::{self, Form};
use crate::terminal;
use format::Format;

#[derive(clap::Args)]
pub struct ResultFlags {
    /// Where the result goes
    #[arg(short, long, value_name = "OUT.npy", required_unless_present = "save_state")]
    output: Option<PathBuf>,

    /// The result's type: the values' own or a wider one, such as float64 or int64
    #[arg(long, value_name = "T", requires = "output")]
    dtype: Option<Element>,

    /// One more term for each number of the result; never part of a saved state
    #[arg(long, value_name = "FILE.npy")]
    initial: Option<PathBuf>,

    /// Let an integer total that does not fit wrap around
    #[arg(long, requires = "output")]
    pub wrapping: bool,

    /// For min and max, also write the row of each winner, or -1
    #[arg(long, value_name = "FILE.npy")]
    pub positions: Option<PathBuf>,

    /// Save the unrounded totals, for `accrue merge`
    #[arg(long, value_name = "FILE")]
    pub save_state: Option<PathBuf>,
}

/// The files that the flags name, found readable or writable.
pub struct Files {
    output: Option<OutputFile>,
    positions: Option<OutputFile>,
    state: Option<OutputFile>,
    initial: Option<Reader>,
    dtype: Option<Element>,
    wrapping: bool,
}

impl ResultFlags {
    /// No output may replace another, and no array may replace one of `inputs`.
    pub fn open(&self, inputs: &[&Path]) -> Result<Files> {
        ensure!(
            self.initial.is_none() || self.output.is_some(),
            "a saved state never holds the initial values, so they would be lost; give --initial once, to the run \
             that writes the result with -o"
        );
        self.output.iter().chain(&self.positions).try_for_each(|path| check_array_name(path))?;
        let mut taken = inputs.to_vec();
        let mut files = Vec::new();
        for path in [&self.output, &self.positions, &self.save_state] {
            let file = path.as_ref().map(OutputFile::new).transpose()?;
            if let Some(other) = taken.iter().find(|other| file.as_ref().is_some_and(|file| file.replaces(other))) {
                anyhow::bail!("{} is named twice, and would be overwritten; choose another name", other.display());
            }
            // Only the result may replace the initial values.
            taken.extend(path.iter().chain(&self.initial).map(PathBuf::as_path));
            files.push(file);
        }
        let [output, positions, state] = [0, 1, 2].map(|at| files[at].take());
        let initial = self.initial.as_ref().map(Reader::open).transpose()?;
        Ok(Files { output, positions, state, initial, dtype: self.dtype, wrapping: self.wrapping })
    }
}

impl Files {
    pub fn initial_bins(&self) -> Option<usize> {
        self.initial.as_ref().map(Reader::rows)
    }

    /// Checks all that can be checked before the sums are made. `options` must have a settled step.
    pub fn prepare(mut self, form: Form, op: Op, options: &Options, bins: usize) -> Result<Results> {
        let format = Format::new(&form, op, self.dtype, self.wrapping, bins)?;
        // A scatter of nothing applies the library's rules, and tells the step as it was rounded.
        let status = with_type!(form.element.dtype(), T => with_type!(format.computed, R => {
            Engine::cpu().scatter::<R>(&[0_u32; 0], &[] as &[T], 0, options)?.status
        }));
        let initial = self.initial.take().map(|file| format.read_initial(&file)).transpose()?;
        Ok(Results { files: self, form, format, initial, step: status.step() })
    }
}

/// Totals that can be rounded to any type.
pub trait Totals {
    fn round<R: Value>(&mut self, initial: Option<&[R]>) -> accrue::Result<Outcome<R>>;
    fn unrounded(&self) -> accrue::Result<State>;
}

impl<T: Value> Totals for Accumulator<T> {
    fn round<R: Value>(&mut self, initial: Option<&[R]>) -> accrue::Result<Outcome<R>> {
        match initial {
            Some(initial) => self.read_onto(initial),
            None => self.read(),
        }
    }

    fn unrounded(&self) -> accrue::Result<State> {
        self.state()
    }
}

pub struct Results {
    files: Files,
    form: Form,
    format: Format,
    /// Numbers of the computed type, in words so that any type is aligned.
    initial: Option<Vec<u64>>,
    /// The step of fixed point, if that is in use.
    pub step: Option<f64>,
}

impl Results {
    /// Writes every file or none.
    pub fn write(&self, totals: &mut impl Totals) -> Result<()> {
        let mut staged = Vec::new();
        if self.files.output.is_some() || self.files.positions.is_some() {
            with_type!(self.format.computed, R => {
                let initial = self.initial.as_ref().map(|words| &bytemuck::cast_slice(words)[..self.format.cells()]);
                match totals.round::<R>(initial) {
                    Ok(mut outcome) => {
                        staged = self.stage_arrays(bytemuck::cast_slice_mut(&mut outcome.values), &outcome.positions)?;
                    }
                    Err(Error::Overflow { position, .. }) => return Err(self.format.overflow(position as usize)),
                    Err(error) => return Err(error.into()),
                }
            });
        }
        if let Some(file) = &self.files.state {
            let bytes = state_file::to_bytes(&self.form, totals.unrounded()?);
            staged.push(file.stage(|out| Ok(out.write_all(&bytes)?))?);
        }
        staged.into_iter().try_for_each(Staged::commit)?;
        if self.initial.is_some() && self.files.state.is_some() {
            terminal::note("the initial values are in the result but not in the state; give --initial again to merge");
        }
        Ok(())
    }

    fn stage_arrays(&self, computed: &mut [u8], positions: &[u32]) -> Result<Vec<Staged<'_>>> {
        let Format { element, shape, .. } = &self.format;
        let mut staged = Vec::new();
        if let Some(file) = &self.files.output {
            let bytes = self.format.narrow(computed)?;
            staged.push(file.stage(|out| npy::write_bytes(out, *element, shape, bytes))?);
        }
        if let Some(file) = &self.files.positions {
            let rows: Vec<i64> =
                positions.iter().map(|&row| if row == NO_POSITION { -1 } else { row.into() }).collect();
            staged.push(file.stage(|out| npy::write(out, shape, &rows))?);
        }
        Ok(staged)
    }

    /// Says how far fixed point can be from the true sums of this many rows.
    pub fn report_step(&self, rows: u64) {
        if let Some(step) = self.step {
            let (each, all) = (step / 2.0, step / 2.0 * rows as f64);
            terminal::note(format_args!(
                "fixed point: the step is {step:e}; the error bound before the last rounding is {each:.3e} for each \
                 value in a bin, and {all:.3e} if all {rows} rows share one"
            ));
        }
    }
}
