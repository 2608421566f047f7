//! Checks a batch on the host: narrows indices of any integer type for the GPU, and sizes up values.

use std::borrow::Cow;

use crate::cpu::Number;
use crate::error::check_length;
use crate::{Dtype, Index, Op, Options, Result, Status};

/// The indices as words, of which those out of range are still out of range, and a status that
/// counts those.
pub fn narrow<'a, I: Index>(
    indices: &'a [I],
    values: usize,
    bins: usize,
    options: &Options,
) -> Result<(Cow<'a, [u32]>, Status)> {
    if options.op != Op::Count {
        check_length("values", values as u64, (indices.len() as u64).saturating_mul(options.width as u64))?;
    }
    // There are at most 2^31 bins, so a negative i32 is out of range as a word too.
    let words = match I::as_words(indices) {
        Some(words) => Cow::Borrowed(words),
        None => {
            let mut words = Vec::new();
            words.try_reserve_exact(indices.len())?;
            words.extend(indices.iter().map(|index| u32::try_from(index.widen()).unwrap_or(u32::MAX)));
            Cow::Owned(words)
        }
    };
    let stray = |index: &u32| *index >= bins as u32;
    let dropped = words.iter().filter(|index| stray(index)).count() as u64;
    let first_dropped = if dropped == 0 { None } else { words.iter().position(stray).map(|at| at as u64) };
    Ok((words, Status { dropped, first_dropped, ..Status::default() }))
}

/// Of the floats that land in a bin, the one of the largest magnitude, with NaN and infinities above
/// all others; zero if there is none.
pub fn largest_magnitude(indices: &[u32], dtype: Dtype, values: &[u8], bins: usize) -> Number {
    let rows = values.chunks((values.len() / indices.len().max(1)).max(1)).zip(indices);
    let kept = rows.filter(|(_, bin)| (**bin as usize) < bins).flat_map(|(row, _)| dtype.each(row));
    Number::decode(kept.map(|bits| bits & u64::MAX >> (65 - dtype.bits())).max().unwrap_or(0), dtype)
}
