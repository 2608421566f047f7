//! Adding values, and other accumulators, to an accumulator on the host.

use super::number::key_of;
use super::{Number, Planes};
use crate::accumulator::{Kind, Layout, Step};
use crate::status::fault;
use crate::{Op, Result, State};

fn add_count(layout: &Layout, planes: &mut Planes, cell: usize, count: i128) -> Result<()> {
    planes.add(layout.planes() - 2..layout.planes(), cell, count)
}

fn add_flags(layout: &Layout, planes: &mut Planes, cell: usize, flags: u32) -> Result<()> {
    planes.set(layout.limbs, cell, planes.get(layout.limbs, cell) | flags)
}

fn add_float(planes: &mut Planes, cell: usize, bits: u32) -> Result<()> {
    planes.set(0, cell, (f32::from_bits(planes.get(0, cell)) + f32::from_bits(bits)).to_bits())
}

/// Adds one value, and returns the faults that it caused.
#[inline]
fn add_value(layout: &Layout, step: Step, planes: &mut Planes, cell: usize, bits: u64, row: u64) -> Result<u32> {
    let number = Number::decode(bits, layout.values);
    match layout.kind {
        Kind::Exact => {
            if number.flags == 0 {
                let bit = (number.exponent - layout.unit) as u32;
                planes.add(bit / 32..layout.limbs, cell, number.signed() << (bit % 32))?;
            } else {
                add_flags(layout, planes, cell, number.flags)?;
            }
            if layout.counted() {
                add_count(layout, planes, cell, 1)?;
            }
        }
        Kind::Fixed { .. } if number.flags != 0 => return Ok(fault::NON_FINITE),
        Kind::Fixed { bits } => match number.count_steps(step, bits) {
            Some(steps) => planes.add(0..layout.limbs, cell, steps)?,
            None => return Ok(fault::VALUE_OUT_OF_RANGE),
        },
        Kind::Float => add_float(planes, cell, bits as u32)?,
        Kind::Extreme => {
            let key = u128::from(key_of(bits, layout.values, layout.op == Op::Min));
            let key = if layout.has_positions() { key << 32 | u128::from(!(row as u32)) } else { key };
            planes.raise(0..layout.limbs, cell, key)?;
        }
    }
    Ok(0)
}

/// Adds rows of values, leaving out those whose index is not a bin.
pub(crate) fn add_rows(state: &mut State, indices: &[u32], values: &[u8]) -> Result<()> {
    let State { layout, planes, status, .. } = state;
    let step = status.step.unwrap_or_default();
    let row_bytes = state.width * layout.values.size();
    for (row, &bin) in indices.iter().enumerate().filter(|(_, bin)| (**bin as usize) < state.bins) {
        let first_cell = bin as usize * state.width;
        if layout.op == Op::Count {
            planes.add(0..layout.limbs, first_cell, 1)?;
            continue;
        }
        for (cell, bits) in (first_cell..).zip(layout.values.each(&values[row * row_bytes..][..row_bytes])) {
            status.faults |= add_value(layout, step, planes, cell, bits, state.rows + row as u64)?;
        }
    }
    state.rows += indices.len() as u64;
    Ok(())
}

/// Adds the words of `other`, whose rows count as following those of `state`.
pub(crate) fn merge(state: &mut State, other: &Planes) -> Result<()> {
    let State { layout, planes, .. } = state;
    let limbs = other.used(0..layout.limbs);
    for cell in 0..other.cells() {
        match layout.kind {
            Kind::Float => add_float(planes, cell, other.get(0, cell))?,
            Kind::Extreme => {
                let key = other.key(0..layout.limbs, cell);
                // The last word is the complement of the row, so it shrinks as the row grows.
                let later = if layout.has_positions() { state.rows.min((key as u32).into()) } else { 0 };
                planes.raise(0..layout.limbs, cell, key - u128::from(later))?;
            }
            Kind::Exact | Kind::Fixed { .. } => {
                for limb in limbs.clone() {
                    planes.add(limb..layout.limbs, cell, other.whole(limb..limb + 1, cell))?;
                }
                if layout.flagged {
                    add_flags(layout, planes, cell, other.get(layout.limbs, cell))?;
                }
                if layout.counted() {
                    add_count(layout, planes, cell, other.whole(layout.planes() - 2..layout.planes(), cell))?;
                }
            }
        }
    }
    Ok(())
}
