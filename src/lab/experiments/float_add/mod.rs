//! `float-add`: the ways to add floats atomically, their times and their errors.

mod adder;
mod alternatives;
mod claims;
mod grid;
mod input;

use crate::lab::plan::Quantity::{Observed, TimePer};
use crate::lab::plan::{Plan, Study, View};
use crate::lab::results::{MILLISECONDS, Measurement};
use crate::lab::rig::{Ramp, Rig};
use crate::{Fixed, Result};
use adder::{ATTEMPTS, Adder, OVERFLOW, Way};
use input::{ERROR, Input, MISROUNDED, MOST_PAIRS};

pub static PLAN: Plan = Plan {
    name: "float-add",
    question: "Where is a float add by compare-and-swap 20 times slower than an integer atomic, and what else is there?",
    studies: &[
        Study {
            name: "contention",
            title: "From one bin to a million",
            method: "Up to 2^20 values from 2^-8 to 1 go to random bins, one add an invocation. All variants at a \
                     point have the same number of adds: as many as the slowest manages in the time budget. Only \
                     the adds are timed. Integer and fixed point have 32 bits and a step of 2^-10. Errors are \
                     against the true sums.",
            run: |rig, out| Box::pin(contention(rig, out)),
            views: &[
                View::Lines(TimePer("add"), "bins"),
                View::Lines(Observed(ATTEMPTS), "bins"),
                View::Lines(Observed(ERROR), "bins"),
            ],
        },
        Study {
            name: "fixed-point",
            title: "Precision against overflow",
            method: "2^16 values go to 256 bins, whose sums are near 50, at ever finer steps. accrue's fixed point \
                     reports an overflow and gives no sums; the integers scaled by hand wrap around.",
            run: |rig, out| Box::pin(fixed_point(rig, out)),
            views: &[View::Lines(Observed(ERROR), "steps per unit")],
        },
        Study {
            name: "repeats",
            title: "The same sum again",
            method: "2^16 values go to 4,096 bins, several times in one order and then in others. Each result is \
                     compared, bit for bit, with the first.",
            run: |rig, out| Box::pin(repeats(rig, out)),
            views: &[View::Counts(&[CHANGED, CHANGED_BY_ORDER, MISROUNDED])],
        },
        Study {
            name: "alternatives",
            title: "Scatter, gather and blending",
            method: "The same values go to 4,096 bins. A gather has one invocation a bin, which either searches all \
                     values or follows a list; making the lists is not timed. Blending draws each value as a point \
                     on an f32 texture.",
            run: |rig, out| Box::pin(alternatives::measure(rig, out)),
            views: &[View::Bars(TimePer("add")), View::Counts(&[ERROR])],
        },
        Study {
            name: "density",
            title: "A density estimate on up to 512^3 bins",
            method: "accrue's density grid takes one point for every 128 bins, in a periodic cube. The Gaussian is two \
                     bins wide. The side doubles for as long as time and memory allow.",
            run: |rig, out| Box::pin(grid::measure(rig, out)),
            views: &[View::Lines(Observed(MILLISECONDS), "bins along a side")],
        },
    ],
    claims: claims::ALL,
};

const CHANGED: &str = "bins changed";
const CHANGED_BY_ORDER: &str = "bins changed in another order";

const PAIRS: Ramp = Ramp { least: 256, most: MOST_PAIRS, operations: 1 };

/// The finest step with which all values fit one 32-bit bin.
const SAFE_STEP: f64 = 1.0 / 1024.0;
const SAFE_FIXED: Way = Way::Fixed(Fixed::bits32().step(SAFE_STEP));

const NOTHING: &str = "no update";
const INTEGER: &str = "integer atomic";
const THREAD_CAS: &str = "CAS from zero";
const CAS: &str = "CAS, load first";
const NATIVE: &str = "f32 atomic";
const FIXED: &str = "fixed point";
const EXACT: &str = "exact";

async fn contention(rig: &Rig, out: &mut Vec<Measurement>) -> Result<()> {
    let ways = [
        (NOTHING, Way::Nothing),
        (INTEGER, Way::Integer { step: SAFE_STEP }),
        (THREAD_CAS, Way::Cas { load_first: false }),
        (CAS, Way::Cas { load_first: true }),
        ("exchange loop", Way::Exchange),
        (NATIVE, Way::Native),
        (FIXED, SAFE_FIXED),
        (EXACT, Way::Exact),
    ];
    let input = Input::new(rig)?;
    for bins in rig.pick(&[0, 8, 12, 16][..], &[0, 4, 6, 8, 10, 12, 14, 16, 18, 20]).iter().map(|power| 1 << power) {
        let mut variants = Vec::new();
        for (name, way) in ways {
            variants.push((name, Adder::new(rig, &input, way, bins).await));
        }
        let (pairs, measurements) = rig.compare(&variants, PAIRS).await?;
        let truth = input.sums(pairs, bins);
        for (mut measurement, (name, adder)) in measurements.into_iter().zip(&variants) {
            measurement.at = Some(bins.into());
            if let (Ok(adder), true) = (adder, *name != NOTHING) {
                adder.check(rig, pairs, &truth, &mut measurement).await?;
            }
            out.push(measurement);
        }
    }
    Ok(())
}

async fn fixed_point(rig: &Rig, out: &mut Vec<Measurement>) -> Result<()> {
    let (pairs, bins) = (1 << 16, 256);
    let input = Input::new(rig)?;
    let truth = input.sums(pairs, bins);
    for &bits in rig.pick(&[4, 20, 28][..], &[4, 8, 12, 16, 20, 24, 26, 28, 30]) {
        let step = 0.5_f64.powi(bits);
        let ways = [
            (INTEGER, Way::Integer { step }),
            (FIXED, Way::Fixed(Fixed::bits32().step(step))),
            ("fixed point, 64 bits", Way::Fixed(Fixed::bits64().step(step))),
        ];
        for (name, way) in ways {
            let mut measurement = Measurement { at: Some(1.0 / step), ..Measurement::new(name) };
            Adder::new(rig, &input, way, bins).await?.check(rig, pairs, &truth, &mut measurement).await?;
            out.push(measurement);
        }
    }
    Ok(())
}

async fn repeats(rig: &Rig, out: &mut Vec<Measurement>) -> Result<()> {
    let input = Input::new(rig)?;
    let ways = [(CAS, Way::Cas { load_first: true }), (NATIVE, Way::Native), (FIXED, SAFE_FIXED), (EXACT, Way::Exact)];
    for (name, way) in ways {
        out.push(repeat(rig, &input, name, way).await.unwrap_or_else(|error| Measurement::skipped(name, error)));
    }
    Ok(())
}

async fn repeat(rig: &Rig, input: &Input, name: &str, way: Way) -> Result<Measurement> {
    let (pairs, bins) = (1 << 16, 4096);
    let adder = Adder::new(rig, input, way, bins).await?;
    let mut measurement = Measurement::new(name);
    let first = adder.add(rig, pairs, 1).await?;
    input::note_errors(&mut measurement, &first, &input.sums(pairs, bins));
    for turn in 0..rig.pick(3, 9) {
        for (quantity, order) in [(CHANGED, 1), (CHANGED_BY_ORDER, crate::lab::rig::random(turn) | 1)] {
            let sums = adder.add(rig, pairs, order).await?;
            measurement.observe(quantity, sums.iter().zip(&first).filter(|(new, old)| new != old).count() as u32);
        }
    }
    Ok(measurement)
}
