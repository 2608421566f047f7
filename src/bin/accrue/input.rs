//! An index file and the values that go with it.

use std::ops::Range;
use std::path::Path;

use accrue::{Options, OutOfRange, Value};
use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, pod_read_unaligned};

use crate::npy::{Element, Reader, shape_text};
use crate::terminal;

/// Numbers read at a time by a pass that only looks.
const SCAN_NUMBERS: usize = 1 << 18;

/// Evaluates `$body` with `$T` as the Rust type of a [`accrue::Dtype`].
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        with_type!($dtype, $T, $body, F16 accrue::half::f16, Bf16 accrue::half::bf16, F32 f32, F64 f64,
            I32 i32, U32 u32, I64 i64, U64 u64)
    };
    ($dtype:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $dtype {
            $(accrue::Dtype::$variant => {
                type $T = $type;
                $body
            })*
            other => unreachable!("no element is stored as {other}"),
        }
    };
}
pub(crate) use with_type;

pub struct Indices(Reader);

impl Indices {
    pub fn open(path: &Path) -> Result<Self> {
        let file = Reader::open(path)?;
        let element = file.element();
        // An empty list becomes float64 in NumPy.
        ensure!(
            !element.is_float() || file.rows() == 0,
            "{file} holds {element}, and indices must be integers; give the index file first, or save \
             index.astype(np.int64)"
        );
        ensure!(element != Element::Bool, "{file} holds bool; save np.flatnonzero(mask), or mask.astype(np.int8)");
        ensure!(
            file.width() == 1,
            "{file} has shape {}, and there must be one index for each row of values; save index.ravel(), or \
             np.ravel_multi_index for coordinates",
            shape_text(file.shape())
        );
        Ok(Self(file))
    }

    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    /// Opens the values, which must have a row for each index.
    pub fn open_values(&self, path: &Path) -> Result<Reader> {
        let values = Reader::open(path)?;
        ensure!(
            values.rows() == self.rows(),
            "the lengths differ: {} has {} indices and {values} has shape {}; give one row of values for each index",
            self.0,
            self.rows(),
            shape_text(values.shape())
        );
        ensure!(
            values.width() > 0,
            "{values} has shape {}; a row needs at least one value",
            shape_text(values.shape())
        );
        if values.element() == Element::Bf16 {
            terminal::note(format_args!("{values} holds pairs of raw bytes, which are read as bfloat16"));
        }
        Ok(values)
    }

    /// Some indices as the GPU takes them. Those that do not fit are still out of range.
    pub fn words(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        self.read(rows, |index| u32::try_from(index).unwrap_or(u32::MAX))
    }

    /// The type is matched outside the loop, since this is most of the host's work.
    fn read<T>(&self, rows: Range<usize>, convert: impl Fn(i64) -> T) -> Result<Vec<T>> {
        fn typed<I: Pod + TryInto<i64>, T>(
            file: &Reader,
            rows: Range<usize>,
            convert: impl Fn(i64) -> T,
        ) -> Result<Vec<T>> {
            file.converted(rows, |bytes| convert(pod_read_unaligned::<I>(bytes).try_into().unwrap_or(i64::MAX)))
        }
        match self.0.element() {
            Element::I32 => typed::<i32, T>(&self.0, rows, convert),
            Element::U32 => typed::<u32, T>(&self.0, rows, convert),
            Element::I64 => typed::<i64, T>(&self.0, rows, convert),
            Element::U64 => typed::<u64, T>(&self.0, rows, convert),
            narrow => self.0.converted(rows, |bytes| convert(narrow.integer(bytes) as i64)),
        }
    }

    fn describe(&self, position: usize) -> Result<String> {
        let index = self.0.element().integer(&self.0.raw::<u8>(position..position + 1)?);
        Ok(format!("index {index} at position {position}"))
    }

    /// Reads all the indices before the real work starts, reports those out of range, and returns
    /// the number of bins: `stated`, or the largest index plus one.
    pub fn survey(&self, stated: Option<usize>, width: usize, out_of_range: OutOfRange) -> Result<usize> {
        let (file, most_bins) = (&self.0, Options::new().width(width).most_bins());
        if let Some(bins) = stated {
            ensure!(bins <= most_bins, "{bins} bins are above the limit of {most_bins} at this width; split the job");
        }
        let end = stated.unwrap_or(most_bins) as i64;
        let (mut largest, mut strays, mut first_stray) = (-1, 0, None);
        let bar = terminal::progress("checking indices", self.rows() as u64);
        for rows in file.batches(SCAN_NUMBERS) {
            for (position, index) in rows.clone().zip(self.read(rows.clone(), |index| index)?) {
                if (0..end).contains(&index) {
                    largest = largest.max(index);
                } else if index >= 0 && stated.is_none() {
                    bail!(
                        "{file}: {} is out of range, since the limit is {most_bins} bins; renumber the indices with \
                         np.unique(index, return_inverse=True), or give --bins and --out-of-range drop",
                        self.describe(position)?
                    );
                } else {
                    strays += 1;
                    first_stray.get_or_insert(position);
                }
            }
            bar.set_position(rows.end as u64);
        }
        drop(bar);
        let bins = stated.unwrap_or((largest + 1) as usize);
        if let Some(position) = first_stray {
            let first = self.describe(position)?;
            let negative = self.read(position..position + 1, |index| index < 0)?[0];
            let fix =
                if negative { "a negative index does not count from the end, so correct it" } else { "use more bins" };
            ensure!(
                out_of_range == OutOfRange::Drop,
                "{file}: {first} is out of range for {bins} bins ({strays} in all); {fix}, or pass --out-of-range drop"
            );
            let rows = self.rows();
            terminal::note(format_args!("dropped {strays} of {rows} rows as out of range; the first has {first}"));
        }
        Ok(bins)
    }
}

/// Some rows of values as `T`, the library's type for the file's element.
pub fn read_values<T: Value>(file: &Reader, rows: Range<usize>) -> Result<Vec<T>> {
    let element = file.element();
    if element.size() == size_of::<T>() {
        return file.raw(rows);
    }
    file.converted(rows, |bytes| pod_read_unaligned(&(element.integer(bytes) as i32).to_ne_bytes()))
}

/// The largest finite magnitude that lands in a bin, or zero.
pub fn largest_magnitude(indices: &Indices, file: &Reader, bins: usize) -> Result<f64> {
    let bar = terminal::progress("choosing a step", file.rows() as u64);
    file.batches(SCAN_NUMBERS).try_fold(0.0, |largest, rows| {
        bar.set_position(rows.start as u64);
        let (words, numbers) = (indices.words(rows.clone())?, file.floats(rows)?);
        let kept = numbers.chunks(file.width()).zip(words).filter(|(_, bin)| (*bin as usize) < bins);
        Ok(kept
            .flat_map(|(row, _)| row)
            .filter(|value| value.is_finite())
            .map(|value| value.abs())
            .fold(largest, f64::max))
    })
}

/// The first value that lands in a bin and is `wanted`, with its row.
pub fn find_value(
    indices: &Indices,
    values: &Reader,
    bins: usize,
    wanted: impl Fn(f64) -> bool,
) -> Result<Option<(usize, f64)>> {
    for rows in values.batches(SCAN_NUMBERS) {
        let (words, numbers) = (indices.words(rows.clone())?, values.floats(rows.clone())?);
        for ((position, bin), row) in rows.zip(words).zip(numbers.chunks(values.width())) {
            if let Some(&value) = row.iter().find(|&&value| (bin as usize) < bins && wanted(value)) {
                return Ok(Some((position, value)));
            }
        }
    }
    Ok(None)
}
