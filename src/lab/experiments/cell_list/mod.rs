//! `cell-list`: a counter that seems to count more particles than there are.

mod claims;
mod counts;

use wgpu::Features;

use crate::Result;
use crate::gpu::{Source, wgsl};
use crate::lab::plan::{Plan, Quantity, Study, View};
use crate::lab::results::Measurement;
use crate::lab::rig::{Buffers, Checks, Grid, Ramp, Rig, random};

pub static PLAN: Plan = Plan {
    name: "cell-list",
    question: "How can an atomic counter find more than 1,600 of 1,600 particles in one cell?",
    studies: &[
        Study {
            name: "counts",
            title: "Right and impossible counts",
            method: "1,600 particles are sorted into 8×8 cells 256 times, with the counters zeroed in between. One \
                     buffer stands for a C program's memory (slots, counters, and what follows), so that a bad index \
                     lands where it would there. Unwrapped: half the particles are a box length outside. At the \
                     edge: 16 are at x = -1e-7. Crowded: 200 move to the last cell, which has 64 slots.",
            run: |rig, out| Box::pin(counts::measure(rig, out)),
            views: &[View::Counts(&[counts::HIGHEST, counts::WRONG, counts::UNLISTED])],
        },
        Study {
            name: "few-particles",
            title: "Time for 1,600 particles",
            method: "Each particle is wrapped into the box and given its cell, by division or by a reciprocal, in \
                     f32 or f64, with and without the atomic that gives its slot.",
            run: |rig, out| Box::pin(times(rig, out, Ramp { least: PARTICLES, most: PARTICLES, operations: 1 })),
            views: &[View::Bars(Quantity::TimePer("particle"))],
        },
        Study {
            name: "many-particles",
            title: "Time for up to 2^22 particles",
            method: "The same kernels and the same 64 cells, with enough particles that the launch does not hide them.",
            run: |rig, out| {
                Box::pin(times(rig, out, Ramp { least: 4096, most: rig.pick(1 << 20, 1 << 22), operations: 1 }))
            },
            views: &[View::Bars(Quantity::TimePer("particle"))],
        },
    ],
    claims: claims::ALL,
};

const PARTICLES: u32 = 1600;
const SIDE: u32 = 8;
const CELLS: u32 = SIDE * SIDE;
const CELL_LENGTH: f32 = 5.0;
const BOX_LENGTH: f32 = SIDE as f32 * CELL_LENGTH;

/// How a position becomes a cell.
#[derive(Clone, Copy, Default)]
struct Arithmetic {
    double: bool,
    wrapped: bool,
    reciprocal: bool,
    clamped: bool,
}

impl Arithmetic {
    /// `source` with the code that finds a particle's cell.
    fn shader(self, rig: &Rig, mut source: Source) -> Result<String> {
        if self.double {
            rig.need(Features::SHADER_F64, "f64")?;
        }
        source.constant("SIDE", SIDE);
        source.constant("WRAPPED", self.wrapped);
        source.constant("RECIPROCAL", self.reciprocal);
        source.constant("CLAMPED", self.clamped);
        source.include(wgsl!["lab/cell_list/particles"]);
        // An `enable` has to come before the constants.
        let real = if self.double { wgsl!["lab/cell_list/double"] } else { wgsl!["lab/cell_list/single"] };
        Ok(real[0].text.to_owned() + &source.text())
    }
}

fn arguments(capacity: u32) -> Vec<u32> {
    let lengths = [BOX_LENGTH, CELL_LENGTH, BOX_LENGTH.recip(), CELL_LENGTH.recip()];
    lengths.map(f32::to_bits).into_iter().chain([capacity]).collect()
}

/// A particle's position in the box, far enough from every edge that no rounding moves its cell.
fn position(particle: u32) -> [f32; 2] {
    [0, 1].map(|axis| {
        let bits = random(2 * particle + axis);
        ((bits % SIDE) as f32 + 0.05 + 0.9 * (bits >> 16) as f32 / 65536.0) * CELL_LENGTH
    })
}

async fn times(rig: &Rig, out: &mut Vec<Measurement>, ramp: Ramp) -> Result<()> {
    let positions = rig.gpu.upload(&(0..ramp.most).flat_map(position).collect::<Vec<_>>())?;
    let (places, counters) = (rig.words(ramp.most)?, rig.words(CELLS)?);
    let buffers = Buffers { input: Some(&positions), output: Some(&places), log: Some(&counters) };
    let kernel = async |double, reciprocal, counted: bool| {
        let arithmetic = Arithmetic { double, reciprocal, wrapped: true, clamped: true };
        let mut source = Source::default();
        source.constant("COUNTED", counted);
        source.include(wgsl!["lab/cell_list/timed"]);
        let kernel = rig.kernel(arithmetic.shader(rig, source)?, Checks::All, buffers, Grid::OnePer(256)).await?;
        Ok(kernel.with_arguments(&arguments(0)))
    };
    let mut variants = Vec::new();
    for (counted, suffix) in [(true, ""), (false, ", no atomic")] {
        for (double, real) in [(false, "f32"), (true, "f64")] {
            for (reciprocal, operation) in [(false, "division"), (true, "reciprocal")] {
                variants.push((format!("{real} {operation}{suffix}"), kernel(double, reciprocal, counted).await));
            }
        }
    }
    out.extend(rig.compare(&variants, ramp).await?.1);
    Ok(())
}
