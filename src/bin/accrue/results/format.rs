//! The type and shape of a result. The library has no integers narrower than 32 bits, so those are
//! computed wider and narrowed here.

use accrue::half::{bf16, f16};
use accrue::{Dtype, Error, Op};
use anyhow::{Result, anyhow, bail, ensure};

use crate::npy::{Element, Reader, shape_text};
use crate::state_file::Form;

pub struct Format {
    pub element: Element,
    /// What the library is asked for.
    pub computed: Dtype,
    pub shape: Vec<usize>,
    op: Op,
    wrapping: bool,
}

impl Format {
    pub fn new(form: &Form, op: Op, asked: Option<Element>, wrapping: bool, bins: usize) -> Result<Self> {
        let values = form.element;
        let usual = op.result_type(values.dtype());
        let element = asked.unwrap_or(if usual == values.dtype() { values } else { usual.into() });
        ensure!(
            !wrapping || !element.is_float(),
            "--wrapping is for integers, and the result is {element}; leave it out"
        );
        ensure!(
            op != Op::Sum || element.is_float() == values.is_float(),
            "a sum of {values} cannot be {element}; --dtype must be a wider type of the values' kind, or convert the file"
        );
        let mut computed = element.dtype();
        if !values.is_float() && !element.is_float() {
            let (inner, outer) = (values.range(), element.range());
            match op {
                Op::Min | Op::Max => {
                    ensure!(element == values, "min and max keep an integer's type, {values}; leave --dtype out");
                }
                Op::Sum if !(outer.contains(inner.start()) && outer.contains(inner.end())) => {
                    bail!("{element} cannot hold every {values}; --dtype must be the values' type or a wider one");
                }
                _ if element.size() < 8 && element != values.dtype().into() => computed = Dtype::I64,
                _ => {}
            }
        }
        Ok(Self { element, computed, shape: [&[bins], &form.row_shape[..]].concat(), op, wrapping })
    }

    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    fn place(&self, cell: usize) -> String {
        match self.shape[1..].iter().product() {
            1 => format!("bin {cell}"),
            width => format!("bin {}, column {}", cell / width, cell % width),
        }
    }

    pub fn overflow(&self, cell: usize) -> anyhow::Error {
        let (place, element) = (self.place(cell), self.element);
        match element {
            _ if element.is_float() => {
                anyhow!(
                    "overflow: the total of {place} does not fit fixed point; use a larger --step or --fixed-bits 64"
                )
            }
            Element::Bool => {
                anyhow!("overflow: the total of {place} does not fit bool; count with --dtype int64, or use --op max")
            }
            Element::I64 | Element::U64 => anyhow!(
                "overflow: the total of {place} does not fit {element}; save the values as float64, or pass --wrapping"
            ),
            _ => anyhow!("overflow: the total of {place} does not fit {element}; pass --dtype int64, or --wrapping"),
        }
    }

    /// Turns computed numbers into the result's, in place.
    pub fn narrow<'a>(&self, bytes: &'a mut [u8]) -> Result<&'a [u8]> {
        let computed = Element::from(self.computed);
        if computed == self.element {
            return Ok(bytes);
        }
        let (range, from, to) = (self.element.range(), computed.size(), self.element.size());
        for cell in 0..self.cells() {
            let total = computed.integer(&bytes[cell * from..][..from]);
            let kept = match self.op {
                // Only an empty bin lies outside the range.
                Op::Min | Op::Max => total.clamp(*range.start(), *range.end()),
                _ if range.contains(&total) => total,
                _ if self.wrapping => total & (range.end() - range.start()),
                _ => return Err(self.overflow(cell)),
            };
            put(kept as u64, &mut bytes[cell * to..][..to]);
        }
        Ok(&bytes[..self.cells() * to])
    }

    /// The initial values as the computed type. They may have any type, but none may change.
    pub fn read_initial(&self, file: &Reader) -> Result<Vec<u64>> {
        let lengths = |shape: &[usize]| shape.iter().copied().filter(|&length| length != 1).collect::<Vec<_>>();
        ensure!(
            file.rows() == self.shape[0] && lengths(file.shape()) == lengths(&self.shape),
            "{file} has shape {} and the result has shape {}; give an initial value for each number of the result",
            shape_text(file.shape()),
            shape_text(&self.shape)
        );
        let (stored, size) = (file.element(), self.computed.size());
        let mut words = bytemuck::try_zeroed_vec((self.cells() * size).div_ceil(8)).map_err(|()| Error::OutOfMemory)?;
        let mut slots = bytemuck::cast_slice_mut::<u64, u8>(&mut words).chunks_exact_mut(size).enumerate();
        for rows in file.batches(1 << 20) {
            for (number, (cell, slot)) in file.raw::<u8>(rows)?.chunks_exact(stored.size()).zip(&mut slots) {
                let Some(bits) = exactly(number, stored, self.element) else {
                    bail!(
                        "{file}: the {stored} value {} for {} cannot be held exactly by the result's type, {}; \
                         convert the file to that type{}",
                        if stored.is_float() {
                            format!("{:?}", stored.float(number))
                        } else {
                            stored.integer(number).to_string()
                        },
                        self.place(cell),
                        self.element,
                        if self.element.size() < 8 { ", or pass a wider --dtype" } else { "" }
                    );
                };
                put(bits, slot);
            }
        }
        Ok(words)
    }
}

/// The bits of `number` as the type `to`, with an integer's sign extended, unless its value would change.
fn exactly(number: &[u8], from: Element, to: Element) -> Option<u64> {
    let value = from.float(number);
    let whole =
        if from.is_float() { (value.fract() == 0.0).then_some(value as i128) } else { Some(from.integer(number)) };
    let (bits, kept) = match to {
        Element::F16 => (f16::from_f64(value).to_bits().into(), f16::from_f64(value).into()),
        Element::Bf16 => (bf16::from_f64(value).to_bits().into(), bf16::from_f64(value).into()),
        Element::F32 => ((value as f32).to_bits().into(), (value as f32).into()),
        Element::F64 => (value.to_bits(), value),
        _ => return whole.filter(|whole| to.range().contains(whole)).map(|whole| whole as u64),
    };
    let same = if from.is_float() { kept == value || value.is_nan() } else { whole == Some(kept as i128) };
    same.then_some(bits)
}

/// Writes as many of the low `bits` as fit, in native order.
fn put(bits: u64, slot: &mut [u8]) {
    match slot.len() {
        1 => slot[0] = bits as u8,
        2 => slot.copy_from_slice(&(bits as u16).to_ne_bytes()),
        4 => slot.copy_from_slice(&(bits as u32).to_ne_bytes()),
        _ => slot.copy_from_slice(&bits.to_ne_bytes()),
    }
}
