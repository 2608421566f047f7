//! Columns of a .npy array held in memory.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::table::Floats;
use crate::Result;
use crate::error::{check_limit, invalid};

/// More would be an array with a point in each column.
const MOST_COLUMNS: u64 = 1 << 16;

#[derive(Debug)]
pub struct Npy<'a> {
    pub rows: usize,
    pub columns: usize,
    data: &'a [u8],
    kind: TypeChar,
    size: usize,
    big_endian: bool,
    fortran: bool,
}

impl<'a> Npy<'a> {
    pub fn new(mut bytes: &'a [u8]) -> Result<Self> {
        let Ok(header) = NpyHeader::from_reader(&mut bytes) else {
            return invalid("its .npy header is cut short or damaged; copy or save it again");
        };
        let plain = match header.dtype() {
            DType::Plain(plain) => Some(plain),
            _ => None,
        };
        let Some(plain) = plain.filter(|plain| {
            matches!((plain.type_char(), plain.size_field()), (TypeChar::Int | TypeChar::Uint | TypeChar::Float, 1..=8))
        }) else {
            return invalid("it holds no plain integers or floats; save an array of float32 or float64");
        };
        let (rows, columns) = match *header.shape() {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            ref shape => return invalid(format!("its shape is {shape:?}; save an array of shape (n, dimensions)")),
        };
        if columns > MOST_COLUMNS || (rows <= 3 && columns > 30) {
            return invalid(format!("its shape is ({rows}, {columns}), but each point must be a row; save array.T"));
        }
        check_limit("the number of points", rows, u32::MAX.into())?;
        let (needed, found) = (rows * columns * plain.size_field(), bytes.len() as u64);
        if needed != found {
            return invalid(format!("its array takes {needed} bytes, and it has {found}; copy or save it again"));
        }
        Ok(Self {
            rows: rows as usize,
            columns: columns as usize,
            data: bytes,
            kind: plain.type_char(),
            size: plain.size_field() as usize,
            big_endian: plain.endianness() == Endianness::Big,
            fortran: header.order() == Order::Fortran,
        })
    }

    fn gather<T>(&self, columns: &[usize], convert: impl Fn(u64) -> T) -> Result<Vec<T>> {
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(self.rows.saturating_mul(columns.len()))?;
        for row in 0..self.rows {
            for &column in columns {
                let at = if self.fortran { column * self.rows + row } else { row * self.columns + column };
                let bytes = self.data[at * self.size..][..self.size].iter();
                let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
                numbers.push(convert(if self.big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) }));
            }
        }
        Ok(numbers)
    }

    /// These columns of each row in turn.
    pub fn read(&self, columns: &[usize]) -> Result<Floats> {
        let spare = 64 - 8 * self.size as u32;
        Ok(match (self.kind, self.size) {
            (TypeChar::Float, 2) => {
                Floats::Short(self.gather(columns, |bits| half::f16::from_bits(bits as u16).into())?)
            }
            (TypeChar::Float, 4) => Floats::Short(self.gather(columns, |bits| f32::from_bits(bits as u32))?),
            (TypeChar::Float, _) => Floats::Long(self.gather(columns, f64::from_bits)?),
            (TypeChar::Int, _) => Floats::Long(self.gather(columns, |bits| ((bits << spare) as i64 >> spare) as f64)?),
            _ => Floats::Long(self.gather(columns, |bits| bits as f64)?),
        })
    }
}
