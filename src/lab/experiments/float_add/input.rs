//! The pairs that every variant adds, and their true sums.

use crate::Result;
use crate::lab::results::Measurement;
use crate::lab::rig::{Rig, random};

pub const MOST_PAIRS: u32 = 1 << 20;

pub const ERROR: &str = "relative error";
pub const MISROUNDED: &str = "bins not correctly rounded";

pub struct Input {
    /// A hash, whose low bits are the bin, and the bits of a value.
    pub pairs: Vec<[u32; 2]>,
    pub buffer: wgpu::Buffer,
}

impl Input {
    /// The values have random bits in the eight binades below 1.
    pub fn new(rig: &Rig) -> Result<Self> {
        let pair = |index| [random(2 * index), (119 << 23) + (random(2 * index + 1) >> 6)];
        let pairs: Vec<_> = (0..MOST_PAIRS).map(pair).collect();
        Ok(Self { buffer: rig.gpu.upload(pairs.as_flattened())?, pairs })
    }

    /// The sums of the first `pairs`. They are exact: multiples of 2^-31 below 2^20 fit an f64.
    pub fn sums(&self, pairs: u32, bins: u32) -> Vec<f64> {
        let mut sums = vec![0.0; bins as usize];
        for [hash, bits] in &self.pairs[..pairs as usize] {
            sums[(hash % bins) as usize] += f64::from(f32::from_bits(*bits));
        }
        sums
    }
}

pub fn note_errors(measurement: &mut Measurement, sums: &[f32], truth: &[f64]) {
    let both = || sums.iter().zip(truth);
    let squared_error: f64 = both().map(|(sum, truth)| (f64::from(*sum) - truth).powi(2)).sum();
    measurement.observe(ERROR, (squared_error / truth.iter().map(|sum| sum * sum).sum::<f64>()).sqrt());
    measurement.observe(MISROUNDED, both().filter(|(sum, truth)| **sum != **truth as f32).count() as u32);
}
