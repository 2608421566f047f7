//! NumPy's .npy files.

mod element;
mod read;

use std::io::Write;

use accrue::Value;
use anyhow::Result;
use npyz::WriterBuilder;

pub use element::Element;
pub use read::Reader;

/// Writes `numbers` as an array of this shape, in C order.
pub fn write<T: Value>(out: &mut dyn Write, shape: &[usize], numbers: &[T]) -> Result<()> {
    write_bytes(out, Element::of::<T>(), shape, bytemuck::cast_slice(numbers))
}

/// As [`write`], for numbers in native byte order whose type is known only at run time.
pub fn write_bytes(out: &mut dyn Write, element: Element, shape: &[usize], bytes: &[u8]) -> Result<()> {
    assert_eq!(bytes.len(), shape.iter().product::<usize>() * element.size(), "the shape must match the data");
    write_header(out, element, shape)?;
    Ok(out.write_all(bytes)?)
}

/// Starts an array whose numbers the caller then writes.
pub fn write_header(out: &mut dyn Write, element: Element, shape: &[usize]) -> Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let header = npyz::WriteOptions::new_header_only().dtype(element.to_numpy()).shape(&shape);
    header.writer(out).write_header_only()?;
    Ok(())
}

/// A shape as NumPy prints it.
pub fn shape_text(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}
