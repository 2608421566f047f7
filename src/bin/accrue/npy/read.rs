//! Reading any rows of a .npy file, without holding the rest.

use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use accrue::Error;
use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Pod;
use npyz::{NpyHeader, Order};

use super::{Element, shape_text};

/// Columns of a Fortran-order file interleaved at a time, so that whole cache lines are written.
const COLUMN_GROUP: usize = 16;

/// An array whose first dimension counts rows. Whatever the file's layout, rows come back in C
/// order and native byte order. It displays as its path, and its errors name that.
pub struct Reader {
    path: PathBuf,
    file: File,
    data_start: u64,
    element: Element,
    swapped: bool,
    fortran: bool,
    shape: Vec<usize>,
}

impl Reader {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read_header(path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read_header(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "it is a folder or a pipe; give a .npy file");
        let mut file = File::open(path)?;
        let mut start = Vec::new();
        file.by_ref().take(6).read_to_end(&mut start)?;
        match &start[..] {
            b"\x93NUMPY" => file.rewind()?,
            [] => bail!("it is empty; save it again with np.save"),
            [b'P', b'K', ..] => bail!("it is a zip archive, as .npz files are; unzip it to get the .npy files inside"),
            _ => bail!("it is not a .npy file; for text or CSV, use np.save(path, np.loadtxt(text, delimiter=','))"),
        }
        let header = NpyHeader::from_reader(&mut file).map_err(|error| {
            log::debug!("{error}");
            anyhow!("its header is cut short or damaged; copy or save it again")
        })?;
        let (element, swapped) = Element::from_numpy(&header.dtype())?;
        let shape = header.shape().iter().map(|&length| length.try_into()).collect::<Result<Vec<usize>, _>>()?;
        let needed = shape.iter().rev().try_fold(element.size(), |bytes, &length| bytes.checked_mul(length));
        let needed = needed.context("its header gives an impossible shape; save it again")? as u64;
        let data_start = file.stream_position()?;
        let found = metadata.len().saturating_sub(data_start);
        let array = format!("{element} of shape {} takes {needed} bytes, and it has {found}", shape_text(&shape));
        ensure!(found >= needed, "it is cut short: {array}; copy or save it again");
        ensure!(found == needed, "it goes on after its array: {array}; save one array to a file");
        let fortran = header.order() == Order::Fortran;
        Ok(Self { path: path.to_owned(), file, data_start, element, swapped, fortran, shape })
    }

    pub fn element(&self) -> Element {
        self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// A scalar is one row.
    pub fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The dimensions after the first.
    pub fn row_shape(&self) -> &[usize] {
        self.shape.get(1..).unwrap_or_default()
    }

    /// The numbers in a row.
    pub fn width(&self) -> usize {
        self.row_shape().iter().product()
    }

    /// All the rows, in ranges of about `numbers` numbers.
    pub fn batches(&self, numbers: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rows, step) = (self.rows(), (numbers / self.width().max(1)).max(1));
        (0..rows).step_by(step).map(move |first| first..rows.min(first + step))
    }

    /// Some rows as `f64`, which holds any float exactly.
    pub fn floats(&self, rows: Range<usize>) -> Result<Vec<f64>> {
        self.converted(rows, |bytes| self.element.float(bytes))
    }

    /// Some rows, with `convert` applied to the bytes of each number.
    pub fn converted<T>(&self, rows: Range<usize>, convert: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(rows.len() * self.width()).map_err(Error::from)?;
        let step = ((1 << 20) / self.width().max(1)).max(1024);
        for first in rows.clone().step_by(step) {
            let bytes = self.raw::<u8>(first..rows.end.min(first + step))?;
            numbers.extend(bytes.chunks_exact(self.element.size()).map(&convert));
        }
        Ok(numbers)
    }

    /// The bytes of some rows, taken as `T`: the file's own type, or `u8`.
    pub fn raw<T: Pod>(&self, rows: Range<usize>) -> Result<Vec<T>> {
        let size = self.element.size();
        let mut numbers = bytemuck::try_zeroed_vec(rows.len() * self.width() * size / size_of::<T>())
            .map_err(|()| Error::OutOfMemory)?;
        self.fill(rows, bytemuck::cast_slice_mut(&mut numbers)).with_context(|| format!("cannot read {self}"))?;
        Ok(numbers)
    }

    fn fill(&self, rows: Range<usize>, bytes: &mut [u8]) -> std::io::Result<()> {
        let size = self.element.size();
        match size {
            _ if !self.fortran || self.width() <= 1 || rows.is_empty() => {
                self.read_at(rows.start * self.width(), bytes)
            }
            1 => self.transpose(rows, bytes.as_chunks_mut::<1>().0),
            2 => self.transpose(rows, bytes.as_chunks_mut::<2>().0),
            4 => self.transpose(rows, bytes.as_chunks_mut::<4>().0),
            _ => self.transpose(rows, bytes.as_chunks_mut::<8>().0),
        }?;
        if self.swapped {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    fn transpose<const SIZE: usize>(&self, rows: Range<usize>, numbers: &mut [[u8; SIZE]]) -> std::io::Result<()> {
        let width = self.width();
        let mut group = vec![[0; SIZE]; rows.len() * width.min(COLUMN_GROUP)];
        for first in (0..width).step_by(COLUMN_GROUP) {
            let columns = first..width.min(first + COLUMN_GROUP);
            for (column, slots) in columns.clone().zip(group.chunks_exact_mut(rows.len())) {
                self.read_at(self.fortran_column(column) * self.rows() + rows.start, slots.as_flattened_mut())?;
            }
            for (at, row) in numbers.chunks_exact_mut(width).enumerate() {
                for (slot, number) in row[columns.clone()].iter_mut().zip(group[at..].iter().step_by(rows.len())) {
                    *slot = *number;
                }
            }
        }
        Ok(())
    }

    /// Where Fortran order, whose first dimension varies fastest, keeps a column of C order.
    fn fortran_column(&self, mut column: usize) -> usize {
        self.row_shape().iter().rev().fold(0, |place, &length| {
            let coordinate = column % length;
            column /= length;
            place * length + coordinate
        })
    }

    fn read_at(&self, number: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.data_start + (number * self.element.size()) as u64))?;
        file.read_exact(bytes)
    }
}

impl fmt::Display for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(formatter)
    }
}
