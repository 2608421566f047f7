//! Timing variants side by side, at the largest size that the time budget allows.

use super::Rig;
use crate::Result;
use crate::lab::results::{MILLISECONDS, Measurement, OPERATIONS};

/// A size stops growing once the slowest variant takes this many milliseconds: quick, and full.
const BUDGET: [f64; 2] = [8.0, 40.0];
const SAMPLES: [u32; 2] = [5, 9];
const MOST_REPEATS: f64 = 256.0;

/// GPU work whose amount is set by a size.
pub trait Work {
    /// Records a return to the starting state, which is not timed.
    fn reset(&self, encoder: &mut wgpu::CommandEncoder);

    fn record(&self, encoder: &mut wgpu::CommandEncoder, size: u32) -> Result<()>;
}

impl Work for Box<dyn Work + '_> {
    fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        (**self).reset(encoder);
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder, size: u32) -> Result<()> {
        (**self).record(encoder, size)
    }
}

/// The sizes to try: `least` times a power of two, up to `most`.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub least: u32,
    pub most: u32,
    /// The operations that each unit of size stands for.
    pub operations: u32,
}

impl Ramp {
    /// The size after one that took `milliseconds`. It allows for time that grows with the square of
    /// the size, as a contended retry loop's does, so no step takes more than four budgets.
    fn after(self, size: u32, milliseconds: f64, budget: f64) -> Option<u32> {
        let growth = ((budget / milliseconds).sqrt() as u32).clamp(2, 8);
        (size < self.most && milliseconds < budget).then(|| (size << growth.ilog2()).min(self.most))
    }
}

impl Rig {
    /// Ramps the size up, and samples the variants there in turns so that drift hits all alike.
    /// Gives that size, and a measurement for each variant; one that is an error is marked skipped.
    pub async fn compare(
        &self,
        variants: &[(impl AsRef<str>, Result<impl Work>)],
        ramp: Ramp,
    ) -> Result<(u32, Vec<Measurement>)> {
        let works: Vec<_> = variants.iter().filter_map(|(_, work)| work.as_ref().ok()).collect();
        let (budget, samples) = (self.pick(BUDGET[0], BUDGET[1]), self.pick(SAMPLES[0], SAMPLES[1]));
        let mut size = ramp.least;
        // Drivers may compile at the first dispatch.
        self.time_each(&works, size).await?;
        let times = loop {
            let mut times = self.time_each(&works, size).await?;
            if size < ramp.most && times.iter().any(|time| (budget..8.0 * budget).contains(time)) {
                // One hiccup should not end the ramp.
                times = self.time_each(&works, size).await?.iter().zip(times).map(|(new, old)| new.min(old)).collect();
            }
            match ramp.after(size, times.iter().copied().fold(0.0, f64::max), budget) {
                Some(next) => size = next,
                None => break times,
            }
        };

        let repeats = |time: &f64| (self.clock.least / time).ceil().clamp(1.0, MOST_REPEATS) as u32;
        let mut repeats: Vec<u32> = times.iter().map(repeats).collect();
        for (work, repeats) in works.iter().zip(&mut repeats).filter(|(_, repeats)| **repeats > 1) {
            // A coarse clock may have read zero for work that is not short, so this grows in steps too.
            let wanted = std::mem::replace(repeats, 2);
            while *repeats < wanted && self.clock.time(self, *work, size, *repeats).await? < self.clock.least {
                *repeats = (*repeats * 4).min(wanted);
            }
        }

        let blank = |(name, work): &(_, Result<_>)| match work {
            Ok(_) => Measurement::new(AsRef::as_ref(name)),
            Err(error) => Measurement::skipped(AsRef::as_ref(name), error),
        };
        let mut measurements: Vec<_> = variants.iter().map(blank).collect();
        for _ in 0..samples {
            let running = measurements.iter_mut().filter(|measurement| measurement.skipped.is_none());
            for ((measurement, work), &repeats) in running.zip(&works).zip(&repeats) {
                let milliseconds = self.clock.time(self, *work, size, repeats).await?;
                measurement.observe(MILLISECONDS, milliseconds / f64::from(repeats));
                measurement.set(OPERATIONS, f64::from(size) * f64::from(ramp.operations));
                measurement.set("repeats", repeats);
            }
        }
        Ok((size, measurements))
    }

    async fn time_each(&self, works: &[&impl Work], size: u32) -> Result<Vec<f64>> {
        let mut times = Vec::new();
        for work in works {
            times.push(self.clock.time(self, *work, size, 1).await?);
        }
        Ok(times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_stays_near_its_budget_even_if_time_grows_with_the_square() {
        let ramp = Ramp { least: 256, most: 1 << 20, operations: 1 };
        for cost in [0.0, 1e-12, 3e-9, 1e-7, 7e-6, 1e-4] {
            let time = |size: u32| cost * f64::from(size).powi(2);
            let sizes = std::iter::successors(Some(ramp.least), |&size| ramp.after(size, time(size), 40.0));
            let last = sizes.last().unwrap();
            assert!(time(last) <= 160.0 && (last == ramp.most || time(last) >= 40.0), "{cost}: {last}");
        }
    }
}
