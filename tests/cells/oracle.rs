//! The definitions, written down directly.

use accrue::cells::Domain;
use num_bigint::BigInt;

use crate::support::data::Random;

/// A box whose numbers the oracle can read.
#[derive(Clone, Debug)]
pub struct Space {
    pub lengths: Vec<f64>,
    pub origin: Vec<f64>,
    pub periodic: Vec<bool>,
}

/// x · 2^1074.
fn whole(x: f64) -> BigInt {
    let (field, fraction) = (x.to_bits() >> 52 & 0x7ff, x.to_bits() % (1 << 52));
    let size = if field == 0 { BigInt::from(fraction) } else { BigInt::from(fraction | 1 << 52) << (field - 1) };
    if x < 0.0 { -size } else { size }
}

fn modulo(a: &BigInt, b: &BigInt) -> BigInt {
    (a % b + b) % b
}

fn floor_divide(a: BigInt, b: &BigInt) -> BigInt {
    (&a - modulo(&a, b)) / b
}

pub fn uniform(random: &mut Random) -> f64 {
    (random.next() >> 11) as f64 / (1_u64 << 53) as f64
}

impl Space {
    pub fn new(lengths: &[f64], periodic: bool) -> Self {
        Self { lengths: lengths.to_vec(), origin: vec![0.0; lengths.len()], periodic: vec![periodic; lengths.len()] }
    }

    pub fn domain(&self) -> Domain {
        Domain::open(&self.lengths).origin(&self.origin).periodic_axes(&self.periodic)
    }

    /// Positions in the box and up to half a box outside it.
    pub fn sprinkle(&self, random: &mut Random, particles: usize) -> Vec<f64> {
        let axes = self.origin.iter().zip(&self.lengths).cycle().take(particles * self.lengths.len());
        axes.map(|(origin, length)| origin + length * (2.0 * uniform(random) - 0.5)).collect()
    }

    pub fn cell(&self, position: &[f64], shape: &[usize]) -> usize {
        (0..shape.len()).fold(0, |number, axis| {
            let cells = BigInt::from(shape[axis]);
            let place = |x: f64| floor_divide((whole(x) * &cells) << 24, &whole(self.lengths[axis]));
            let cell: BigInt = (place(position[axis]) - place(self.origin[axis])) >> 24;
            let cell = if self.periodic[axis] { modulo(&cell, &cells) } else { cell.clamp(0.into(), cells - 1) };
            number * shape[axis] + usize::try_from(cell).unwrap()
        })
    }

    pub fn pairs(&self, positions: &[f64], cutoff: f64) -> Vec<[u32; 2]> {
        let points: Vec<_> = positions.chunks(self.lengths.len()).collect();
        let close = |&[i, j]: &[u32; 2]| {
            let square = |axis: usize| {
                let (apart, length) = (points[i as usize][axis] - points[j as usize][axis], self.lengths[axis]);
                (if self.periodic[axis] { apart - length * (apart / length).round() } else { apart }).powi(2)
            };
            (0..self.lengths.len()).map(square).sum::<f64>() <= cutoff * cutoff
        };
        let count = points.len() as u32;
        (0..count).flat_map(|i| (i + 1..count).map(move |j| [i, j])).filter(close).collect()
    }
}

/// Counts, offsets and ids for particles in these cells.
pub fn list(cell_of: &[usize], cells: usize) -> [Vec<u32>; 3] {
    let mut ids: Vec<u32> = (0..cell_of.len() as u32).collect();
    ids.sort_by_key(|&id| cell_of[id as usize]);
    let mut counts = vec![0; cells];
    cell_of.iter().for_each(|&cell| counts[cell] += 1);
    let mut offsets = vec![0];
    counts.iter().for_each(|count| offsets.push(offsets[offsets.len() - 1] + count));
    [counts, offsets, ids]
}
