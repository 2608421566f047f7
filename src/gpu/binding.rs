//! Binding part of a buffer.

use std::num::NonZeroU64;
use std::ops::Range;

use crate::Dtype;

/// The most bytes in a storage binding. Word addresses, and counts derived from them, must fit 32 bits.
pub(crate) fn largest_binding(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 16 * 16
}

/// What the offset of a storage binding must be a multiple of.
pub(crate) fn binding_alignment(limits: &wgpu::Limits) -> u64 {
    limits.min_storage_buffer_offset_alignment.max(16).into()
}

/// Aligned bytes around some `numbers` of an array that starts at `offset`, and how many numbers
/// precede them in there.
pub(crate) fn window(alignment: u64, offset: u64, dtype: Dtype, numbers: Range<u64>) -> (Range<u64>, u32) {
    let [start, end] = [numbers.start, numbers.end].map(|number| offset + number * dtype.bytes());
    let aligned = start - start % alignment;
    (aligned..end.next_multiple_of(4), ((start - aligned) / dtype.bytes()) as u32)
}

pub(crate) fn part_of(buffer: &wgpu::Buffer, bytes: Range<u64>) -> wgpu::BufferBinding<'_> {
    wgpu::BufferBinding { buffer, offset: bytes.start, size: NonZeroU64::new(bytes.end - bytes.start) }
}
